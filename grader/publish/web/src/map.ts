// The map of the course, with the learner's progress.
import { make, part, span } from "./dom";
import type { Course, Lesson } from "./protocol";
import { inOrder, linkTo, pathOf } from "./site";
import * as storage from "./storage";
import * as work from "./work";

const ROLES = { counts: "", optional: "Optional", given: "Comes solved", needed: "Not marked" };

function statuses(lesson: Lesson) {
  const kept = work.progress(lesson).statuses;
  return lesson.exercises.map((name) => kept[name] ?? "todo");
}

const isPassed = (lesson: Lesson) => statuses(lesson).every((status) => status === "passed");
const isBegun = (lesson: Lesson) => work.file(pathOf(lesson)) !== null;

export function drawMap(course: Course) {
  const counted = course.lessons.filter((lesson) => lesson.role === "counts");
  const open = course.lessons.filter((lesson) => !isPassed(lesson));
  const next =
    open.find((lesson) => lesson.id === storage.get("last") && isBegun(lesson)) ??
    open.find((lesson) => lesson.role === "counts");
  const hasBegun = course.lessons.some(isBegun);
  const begin = part<HTMLAnchorElement>("begin");
  begin.hidden = !next;
  if (next) {
    begin.href = linkTo(next);
    begin.textContent = `${hasBegun ? "Continue" : "Start"}: ${next.title} →`;
  }

  const sum = (count: (lesson: Lesson) => number) => counted.reduce((n, one) => n + count(one), 0);
  const points = `${sum((one) => work.progress(one).score)} of ${sum((one) => one.points)} points`;
  part("total").textContent = hasBegun
    ? `${counted.filter(isPassed).length} of ${counted.length} lessons passed · ${points}`
    : `${sum((one) => one.exercises.length)} exercises · nothing to install`;

  const focused = part("lessons").querySelector(":focus")?.id;
  part("lessons").replaceChildren(...inOrder(course).map((one) => row(one, one === next)));
  if (focused) part(focused).focus();
}

function row(lesson: Lesson, isNext: boolean) {
  const all = statuses(lesson);
  const dots = span("dots", ...all.map((status) => span(`dot ${status}`)));
  dots.role = "img";
  dots.ariaLabel = `${all.filter((one) => one === "passed").length} of ${all.length} passed`;
  const title = span("title", lesson.title, span("role", ROLES[lesson.role]));
  const link = make("a", { id: `to-${lesson.id}`, href: linkTo(lesson) });
  link.append(span("number", lesson.number), title, dots);
  const className = `${lesson.role} ${isPassed(lesson) ? "done" : ""} ${isNext ? "next" : ""}`;
  return make("li", { className }, link);
}
