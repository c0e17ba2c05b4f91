// Check lessons one at a time, and pass on only what is still true of the learner's files.
import type { Lesson, Reply } from "./protocol";
import type { Python } from "./python";
import { pathOf } from "./site";
import * as work from "./work";

const PAUSE = 600; // milliseconds without typing

export class Checks {
  private waiting = new Set<Lesson>();
  private timers = new Map<Lesson, ReturnType<typeof setTimeout>>();
  private isRunning = false;

  constructor(
    private python: Python,
    private onReply: (lesson: Lesson, reply: Reply) => void,
  ) {}

  soon(lesson: Lesson) {
    clearTimeout(this.timers.get(lesson));
    const timer = setTimeout(() => this.now(lesson), PAUSE);
    this.timers.set(lesson, timer);
  }

  /** The lesson that was asked for last goes first. */
  async now(lesson: Lesson) {
    clearTimeout(this.timers.get(lesson));
    this.waiting = new Set([lesson, ...this.waiting]);
    if (this.isRunning) return;
    this.isRunning = true;
    for (let [next] = this.waiting; next; [next] = this.waiting) {
      this.waiting.delete(next);
      await this.check(next);
    }
    this.isRunning = false;
  }

  private async check(lesson: Lesson) {
    const files = work.files();
    const tell = (reply: Reply) => {
      if (work.file(pathOf(lesson)) !== (files[pathOf(lesson)] ?? null)) return;
      if (reply.checked) work.saveProgress(lesson, reply.checked);
      this.onReply(lesson, reply);
    };
    tell(await this.python.ask({ action: "check", lesson: lesson.id, files }, tell));
  }
}
