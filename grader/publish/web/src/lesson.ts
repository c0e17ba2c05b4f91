// One open lesson: its text, and the editor that holds its file.
import type { Checks } from "./checks";
import { openConsole } from "./console";
import { closeDemo, openDemo } from "./demo";
import { button, make, part, tabs } from "./dom";
import type { Editor } from "./editor";
import { dismiss, notify } from "./messages";
import type { Course, Lesson, LessonText } from "./protocol";
import type { Python } from "./python";
import { Results } from "./results";
import { linkTo, type Neighbours, NOT_LOADED, nameOf, neighbours, pathOf } from "./site";
import * as storage from "./storage";
import * as work from "./work";

const showPane = tabs(part("panes"), (pane) => {
  part("lesson").dataset.pane = pane;
});
const showPanel = tabs(part("panels"), (panel) => {
  for (const id of ["results", "console"]) part(id).hidden = id !== panel;
  if (panel === "console") part("typed").focus();
});

export class OpenLesson {
  readonly results: Results;
  private editor: Editor | undefined;
  private path: string;
  /** What was saved when this tab last looked. */
  private known: string | null;
  private isClosed = false;

  constructor(
    readonly lesson: Lesson,
    private text: LessonText,
    course: Course,
    python: Python,
    private checks: Checks,
  ) {
    const around = neighbours(course, lesson);
    this.path = pathOf(lesson);
    this.known = work.file(this.path);
    this.showText(around);
    this.results = new Results(python, lesson, around, {
      jumpTo: (name) => {
        showPanel("results");
        this.editor?.jumpTo(name);
      },
      mark: (mark) => this.editor?.mark(mark?.file === this.path ? mark : null),
    });
    openConsole(python, lesson);
    openDemo(python, lesson);
    part("panes").lastElementChild?.toggleAttribute("hidden", !lesson.has_demo);
    part("file").textContent = this.path;
    part("reset").onclick = () => this.reset();
    part("check").onclick = () => this.check();
    this.check();
    import("./editor").then(
      ({ Editor }) => {
        if (this.isClosed) return;
        const code = this.known ?? text.stub;
        this.editor = new Editor(part("editor"), code, (edited) => this.save(edited));
      },
      () => notify(NOT_LOADED),
    );
  }

  check() {
    showPanel("results");
    this.checks.now(this.lesson);
  }

  /** Show the saved file, if something other than typing here has changed it. */
  refresh() {
    const saved = work.file(this.path);
    if (saved === this.known) return;
    this.known = saved;
    this.editor?.show(saved ?? this.text.stub);
    this.checks.soon(this.lesson);
  }

  close() {
    this.isClosed = true;
    this.editor?.close();
    this.results.close();
    closeDemo();
  }

  private showText({ previous, next, detour }: Neighbours) {
    const link = (to: Lesson, label: string) => make("a", { href: linkTo(to) }, label);
    part("text").innerHTML = this.text.html;
    part("neighbours").replaceChildren(
      previous ? link(previous, `← ${nameOf(previous)}`) : make("a", { href: "#/" }, "All lessons"),
      detour ? link(detour, `Optional: ${detour.title}`) : "",
      next ? link(next, `${nameOf(next)} →`) : "",
    );
    showPane("text");
    part("reading").scrollTop = 0;
    const formulas = part("text").querySelectorAll<HTMLElement>(".formula .tex");
    if (!formulas.length) return;
    import("./formulas").then(
      ({ typeset }) => typeset(formulas),
      () => notify(NOT_LOADED),
    );
  }

  private save(edited: string) {
    if (work.file(this.path) !== this.known) {
      work.setAside(this.path, edited);
      queueMicrotask(() => this.refresh()); // once the editor has finished this change
      notify("Another tab had newer work, which is shown. This tab's is under Earlier versions.");
      return;
    }
    this.known = edited === this.text.stub ? null : edited;
    work.save(this.path, this.known);
    storage.set("last", this.lesson.id);
    this.checks.soon(this.lesson);
  }

  private reset() {
    const old = work.file(this.path);
    if (old === null) return notify("You have not changed this file yet.");
    const put = (text: string | null) => {
      work.replace(this.path, text);
      this.refresh();
      this.check();
    };
    const undo = button("Undo", () => {
      put(old);
      dismiss();
      part("reset").focus();
    });
    put(null);
    notify("The file is as it was at the start. Yours is kept under Earlier versions. ", undo);
    undo.focus();
  }
}
