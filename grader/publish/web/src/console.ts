// The scratch console, in which the learner tries their functions.
import { make, part, replied } from "./dom";
import type { Lesson } from "./protocol";
import type { Python } from "./python";
import * as work from "./work";

const entries: string[] = [];

export function openConsole(python: Python, lesson: Lesson) {
  const input = part<HTMLTextAreaElement>("typed");
  let place = entries.length;
  let draft = "";

  function fit() {
    input.rows = input.value.split("\n").length;
    input.scrollIntoView({ block: "nearest" });
  }

  async function run(text: string) {
    if (text !== entries.at(-1)) entries.push(text);
    place = entries.length;
    input.value = "";
    const echo = `>>> ${text.replaceAll("\n", "\n... ")}`;
    const entry = make("div", {}, make("pre", { className: "echo" }, echo));
    part("log").append(entry);
    const request = { text, lesson: lesson.id, files: work.files() };
    entry.append(...replied(await python.ask({ action: "console", ...request })));
    fit();
  }

  function recall(step: number) {
    if (place === entries.length) draft = input.value;
    place = Math.max(0, Math.min(entries.length, place + step));
    input.value = entries[place] ?? draft;
  }

  part("log").replaceChildren();
  input.oninput = fit;
  input.onkeydown = (event) => {
    const { value, selectionStart } = input;
    const [before, after] = [value.slice(0, selectionStart), value.slice(selectionStart)];
    if (event.isComposing || event.shiftKey || event.ctrlKey || event.metaKey) return;
    if (event.key === "Enter") {
      // As in Python's own console, a block goes on until an empty line.
      const line = before.slice(before.lastIndexOf("\n") + 1);
      const indent = `${/^ */.exec(line)}${line.trimEnd().endsWith(":") ? "    " : ""}`;
      if (indent && line.trim() && value.includes(":")) {
        input.setRangeText(`\n${indent}`, selectionStart, input.selectionEnd, "end");
      } else if (value.trim()) run(value.trim());
    } else if (event.key === "ArrowUp" && !before.includes("\n")) recall(-1);
    else if (event.key === "ArrowDown" && !after.includes("\n")) recall(1);
    else return;
    event.preventDefault();
    fit();
  };
}
