// Where the page starts. The address after # names the lesson, so Python stays loaded.
import { cacheTheRest, startCaching } from "./caching";
import { Checks } from "./checks";
import { part } from "./dom";
import { OpenLesson } from "./lesson";
import { drawMap } from "./map";
import { dismiss, notify } from "./messages";
import type { Course } from "./protocol";
import { Python, type State } from "./python";
import { keepSafe } from "./safekeeping";
import { NOT_LOADED, nameOf, pathOf, readCourse, readLesson } from "./site";
import * as storage from "./storage";
import { startTheme } from "./theme";

let open: OpenLesson | undefined;

/** The style sheet shows "busy" only once it has lasted a moment. */
function showState({ phase, running }: State) {
  const words = {
    loading: "Starting Python…",
    busy: running ? `Running ${running}…` : "Running…",
    ready: "",
    failed: "Python did not start",
  };
  part("python").textContent = words[phase];
  part("python").className = phase;
  if (phase === "ready") cacheTheRest();
}

function start(course: Course) {
  const checks = new Checks(python, (lesson, reply) => {
    if (open?.lesson === lesson) open.results.show(reply);
    else refresh();
  });
  const refresh = () => (open ? open.refresh() : drawMap(course));

  async function route() {
    const { hash } = location;
    const lesson = course.lessons.find((one) => hash === `#/${encodeURI(one.id)}`);
    const text = lesson && (await readLesson(lesson).catch(() => undefined));
    if (hash !== location.hash) return;
    dismiss();
    open?.close();
    part("map").hidden = !!text;
    part("lesson").hidden = !text;
    open = lesson && text && new OpenLesson(lesson, text, course, python, checks);
    if (lesson && !text) notify(NOT_LOADED);
    refresh();
    part("where").textContent = open ? nameOf(open.lesson) : "";
    document.title = open ? `${nameOf(open.lesson)} · lmkata` : "lmkata";
    (open ? part("reading") : part("map").querySelector("h1"))?.focus({ preventScroll: true });
  }

  for (const one of document.querySelectorAll<HTMLElement>("[data-needs-solutions]")) {
    one.hidden = !course.has_solutions;
  }
  keepSafe(python, (paths) => {
    refresh();
    const changed = course.lessons.filter((lesson) => paths.includes(pathOf(lesson)));
    for (const lesson of changed.toReversed()) checks.now(lesson);
    if (open && paths.length) open.check();
  });
  storage.changes.addEventListener("elsewhere", refresh);
  addEventListener("hashchange", route);
  route();
}

addEventListener("keydown", (event) => {
  if (!(open && (event.ctrlKey || event.metaKey) && ["Enter", "s"].includes(event.key))) return;
  event.preventDefault();
  open.check();
});
if (navigator.userAgent.includes("Mac")) part("check").lastElementChild?.replaceChildren("⌘ ↵");

startTheme();
startCaching();
const python = new Python(showState);
Object.assign(window, { python }); // for tests and benchmarks, which ask it directly
readCourse().then(start, () => notify(NOT_LOADED));
