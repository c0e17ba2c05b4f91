// A lesson's demo, run on the learner's code or on the reference.
import { part, prose } from "./dom";
import type { Lesson } from "./protocol";
import type { Python } from "./python";
import * as work from "./work";

/** Stands for the run whose pictures are still wanted. */
let wanted: AbortController | undefined;

export function openDemo(python: Python, lesson: Lesson) {
  async function run(text: string) {
    const mine = new AbortController();
    wanted = mine;
    show("Running the demo…");
    part("stop").focus();
    mine.signal.onabort = () => python.stop();
    const request = { lesson: lesson.id, text, files: work.files() };
    const reply = await python.ask({ action: "demo", ...request }, undefined, mine.signal);
    if (wanted !== mine) return;
    wanted = undefined;
    const hadFocus = document.activeElement === part("stop");
    show(reply.error ?? `This ran on ${text ? "the reference" : "your code"}.`, reply.html);
    if (part("demo").querySelector(".recorded")) part("demo-state").textContent = "Recorded.";
    if (hadFocus) part(text ? "run-reference" : "run-demo").focus();
  }

  show("See what this lesson's functions can do, once you have written them.");
  part("run-demo").onclick = () => run("");
  part("run-reference").onclick = () => run("reference");
  part("stop").onclick = () => wanted?.abort();
}

/** A demo that is still running would hold up the next lesson's checks. */
export function closeDemo() {
  wanted?.abort();
  wanted = undefined;
}

function show(state: string, html = "") {
  part("demo-state").replaceChildren(...prose(state));
  part("demo").innerHTML = html;
  part("stop").hidden = !wanted;
  for (const id of ["run-demo", "run-reference"]) part<HTMLButtonElement>(id).disabled = !!wanted;
}
