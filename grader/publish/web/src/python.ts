// Ask Python, one request at a time, and start it again if it does not come back.
import type { FromWorker, Reply, Request, Why } from "./protocol";

const GRACE = 1500; // milliseconds after an alarm, before the worker is ended
const OVERFLOW = /call stack size exceeded|too much recursion/; // the second is Firefox's

/** `running` has the name of what the learner's code is busy with, or is empty. */
export type State = { phase: "loading" | "ready" | "busy" | "failed"; running: string };

export class Python {
  private worker: Worker | undefined;
  private listen: (message: FromWorker) => void = () => {};
  private queue: Promise<unknown> = Promise.resolve();
  private abandon: (() => void) | undefined;
  private hasOverflowed = false;

  constructor(private onState: (state: State) => void) {
    this.queue = this.start();
  }

  /** `early` is given a check's marks, if their explanations take longer. It never rejects. */
  ask(request: Request, early?: (reply: Reply) => void, signal?: AbortSignal): Promise<Reply> {
    const reply = this.queue.then(() => this.answer(request, early, signal));
    this.queue = reply;
    return reply;
  }

  /** Give up the request that is running, such as a long demo. */
  stop() {
    this.abandon?.();
  }

  /** Resolves to what went wrong, if anything did. */
  private start(): Promise<string> {
    this.onState({ phase: "loading", running: "" });
    this.worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    this.worker.onmessage = (event) => this.listen(event.data);
    this.worker.onerror = () => this.listen({ kind: "failed", message: "It could not be loaded" });
    return new Promise((resolve) => {
      this.listen = (message) => {
        if (message.kind === "failed") this.end();
        this.onState({ phase: this.worker ? "ready" : "failed", running: "" });
        resolve(message.kind === "failed" ? message.message : "");
      };
    });
  }

  private end() {
    this.worker?.terminate();
    this.worker = undefined;
  }

  private async answer(
    request: Request,
    early?: (reply: Reply) => void,
    signal?: AbortSignal,
  ): Promise<Reply> {
    const ended: NonNullable<Request["ended"]> = {};
    for (;;) {
      const problem = this.worker ? "" : await this.start();
      if (problem) return { error: `Python did not start. Check your connection. ${problem}` };
      if (signal?.aborted) return { error: "Stopped." }; // while it waited for its turn
      const has_overflowed = this.hasOverflowed;
      const outcome = await this.attempt({ ...request, ended, has_overflowed }, early);
      if (!("why" in outcome)) return outcome;
      // The next Python spares the stack, which is enough for most recursions.
      if (outcome.why === "stack" && !has_overflowed) this.hasOverflowed = true;
      else ended[outcome.what] = outcome.why;
    }
  }

  private attempt(request: Request, early?: (reply: Reply) => void) {
    type Ended = { what: string; why: Why };
    return new Promise<Reply | Ended>((resolve) => {
      let running = "";
      let watchdog: ReturnType<typeof setTimeout> | undefined;
      const finish = (outcome: Reply | Ended, isLost: boolean) => {
        clearTimeout(watchdog);
        this.abandon = undefined;
        this.listen = () => {};
        if (isLost) this.end();
        this.onState({ phase: "ready", running: "" });
        resolve(outcome);
      };
      this.abandon = () => finish({ error: "Stopped." }, true);
      this.listen = (message) => {
        if (message.kind === "running") {
          running = message.what;
          this.onState({ phase: "busy", running });
          clearTimeout(watchdog);
          if (message.seconds) {
            const late = () => finish({ what: running, why: "slow" }, true);
            watchdog = setTimeout(late, 1000 * message.seconds + GRACE);
          }
        } else if (message.kind === "early") early?.(JSON.parse(message.json));
        else if (message.kind === "reply") finish(JSON.parse(message.json), false);
        else if (message.kind === "failed") {
          const error = `Python failed. Your work is safe. ${message.message}`;
          const why = OVERFLOW.test(message.message) ? "stack" : "crash";
          finish(running ? { what: running, why } : { error }, true);
        }
      };
      this.onState({ phase: "busy", running });
      this.worker?.postMessage(JSON.stringify(request));
    });
  }
}
