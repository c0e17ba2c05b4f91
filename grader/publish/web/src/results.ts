// The strip of exercises, what the last check found, and help with one exercise.
import { button, make, part, replied, said, span } from "./dom";
import type { Checked, Lesson, Mark, Reply, Request } from "./protocol";
import type { Python } from "./python";
import { linkTo, type Neighbours } from "./site";
import * as work from "./work";

interface Code {
  jumpTo(name: string): void;
  mark(mark: Mark | null): void;
}

export class Results {
  private checked: Checked | undefined;
  /** The exercise that the learner picked. Without one, the next to do is shown. */
  private chosen: string | undefined;
  private shown = "";
  private buttons = new Map<string, HTMLElement>();
  private isClosed = false;

  constructor(
    private python: Python,
    private lesson: Lesson,
    private around: Neighbours,
    private code: Code,
  ) {
    for (const name of lesson.exercises) {
      const one = button(name, () => {
        this.chosen = name;
        this.draw();
        part("exercise").scrollIntoView({ block: "nearest" });
        code.jumpTo(name);
      });
      one.prepend(span("dot"));
      this.buttons.set(name, one);
    }
    part("strip").replaceChildren(...this.buttons.values());
    part("hint").onclick = () => this.help("hint");
    part("compare").onclick = () => this.help("compare");
    part("solution").onclick = () => this.help("compare", "solution");
    this.draw();
  }

  show(reply: Reply) {
    if (!reply.checked) return part("findings").replaceChildren(...replied(reply));
    const hasMovedOn = this.checked && this.checked.next !== reply.checked.next;
    this.checked = reply.checked;
    const status = this.verdict(this.chosen)?.status;
    if (hasMovedOn && (status === "passed" || status === "todo")) this.chosen = undefined;
    this.draw();
    const words = reply.checked.next ? `${this.shown}: ${this.verdict(this.shown)?.words}` : "";
    const spoken = `${part("score").textContent}. ${words}`;
    if (part("spoken").textContent !== spoken) {
      part("spoken").textContent = spoken;
      part("results").scrollTop = 0;
    }
  }

  close() {
    this.isClosed = true;
  }

  private verdict(name: string | undefined) {
    return this.checked?.exercises.find((one) => one.name === name);
  }

  private draw() {
    const { checked, lesson } = this;
    const name = this.chosen ?? checked?.next ?? (this.shown || lesson.exercises[0]) ?? "";
    const hasMoved = name !== this.shown;
    if (hasMoved) part("help").replaceChildren();
    this.shown = name;

    const { statuses } = work.progress(lesson);
    for (const [exercise, one] of this.buttons) {
      const status = this.verdict(exercise)?.status ?? statuses[exercise] ?? "todo";
      one.firstElementChild?.setAttribute("class", `dot ${status}`);
      one.ariaLabel = `${exercise}: ${status === "todo" ? "to do" : status}`;
      one.ariaCurrent = `${exercise === name}`;
    }

    const verdict = this.verdict(name);
    const words = verdict?.words ?? "You can read and type now. The first check is on its way.";
    const headline = make("p", { className: `verdict ${verdict?.status ?? ""}` }, words);
    part("exercise").textContent = name;
    part("findings").replaceChildren(headline, ...said(verdict?.findings ?? []));
    const ungraded = checked?.ungraded ? `, ${checked.ungraded} not graded` : "";
    part("score").textContent = checked
      ? `${checked.score} of ${checked.max_score} points${ungraded}`
      : "";
    this.code.mark(verdict?.mark ?? null);

    const isPassed = checked?.exercises.every((one) => one.status === "passed") ?? false;
    const after = said(checked?.after ?? []);
    part("passed").hidden = !isPassed;
    part("passed").replaceChildren(...(isPassed ? this.congratulation(after) : []));
    part("notes").replaceChildren(...(isPassed ? [] : after), ...said(checked?.notes ?? []));
  }

  private congratulation(after: HTMLElement[]) {
    const { next, detour } = this.around;
    const onward = make(
      "a",
      { className: "button primary", href: next ? linkTo(next) : "#/" },
      next ? `Next: ${next.title} →` : "All lessons →",
    );
    const aside = detour
      ? make("a", { className: "button", href: linkTo(detour) }, `Optional: ${detour.title}`)
      : "";
    const title = make("h2", {}, "Lesson passed");
    return [
      make("div", { className: "row" }, title, aside, onward),
      make("div", { className: "said" }, ...after),
    ];
  }

  private async help(action: Request["action"], text = "") {
    const exercise = this.shown;
    this.chosen = exercise;
    const request = { action, text, exercise, lesson: this.lesson.id, files: work.files() };
    const reply = await this.python.ask(request);
    for (const [path, content] of Object.entries(reply.files ?? {})) work.save(path, content);
    if (this.isClosed || this.shown !== exercise) return;
    part("help").replaceChildren(...replied(reply));
    part("help").scrollIntoView({ block: "nearest" });
  }
}
