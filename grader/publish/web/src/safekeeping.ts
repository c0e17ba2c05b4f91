// Keep the work from being lost: warnings, the zip out and in, and earlier versions.
import { button, make, part, replied, span } from "./dom";
import { ask, notify } from "./messages";
import type { Python } from "./python";
import { textIn } from "./site";
import * as storage from "./storage";
import * as work from "./work";

const LARGEST_ZIP = 20; // MB
const TROUBLES = {
  refused: "This browser does not let the page save your work.",
  full: "This browser's storage is full, so your latest work is not saved.",
};

/** `onReplaced` is given the paths of files that have new text. */
export function keepSafe(python: Python, onReplaced: (paths: string[]) => void) {
  storage.changes.addEventListener("trouble", warn);
  storage.set("opened", `${Date.now()}`); // finds trouble before any work is done
  addEventListener("beforeunload", (event) => {
    if (work.isUnsaved()) event.preventDefault();
  });
  // Not before there is work to keep, since Firefox asks the learner.
  part("editor").addEventListener("keydown", () => navigator.storage?.persist(), { once: true });

  const chooser = part<HTMLInputElement>("zip");
  part("download").onclick = () => download(python);
  part("load").onclick = () => chooser.click();
  chooser.onchange = async () => {
    const zip = chooser.files?.[0];
    if (zip) onReplaced(await load(python, zip));
    chooser.value = "";
  };
  part("show-earlier").onclick = () => showEarlier(onReplaced);
}

function warn() {
  const trouble = storage.trouble();
  const advice = "You can go on, but use Download before you close this tab.";
  const words = trouble ? `${TROUBLES[trouble]} ${advice}` : "";
  if (part("unsaved").textContent !== words) part("unsaved").textContent = words;
}

async function download(python: Python) {
  notify("Packing your work…");
  const reply = await python.ask({ action: "pack", files: work.files() });
  if (!reply.zip) return notify(...replied(reply));
  const bytes = Uint8Array.from(atob(reply.zip), (letter) => letter.charCodeAt(0));
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/zip" }));
  make("a", { href, download: "submission.zip" }).click();
  notify("Your work is in submission.zip, among your downloads.");
}

function inBase64(file: File): Promise<string> {
  const reader = new FileReader();
  reader.readAsDataURL(file);
  return new Promise((resolve) => {
    reader.onloadend = () => resolve(String(reader.result).split(",")[1] ?? "");
  });
}

async function load(python: Python, zip: File): Promise<string[]> {
  if (zip.size > LARGEST_ZIP * 1e6) {
    notify(`${zip.name} is larger than ${LARGEST_ZIP} MB. Zip only the exercises folder.`);
    return [];
  }
  notify(`Reading ${zip.name}…`);
  const reply = await python.ask({ action: "unpack", files: {}, text: await inBase64(zip) });
  const found = Object.entries(reply.files ?? {});
  const differing = found.filter(([path, text]) => (work.file(path) ?? text) !== text);
  if (!found.length || (differing.length && !(await mayReplace(differing.map(([path]) => path))))) {
    const why = found.length || reply.error ? "" : ` ${zip.name} holds no work on these lessons.`;
    notify(`Nothing was loaded.${why}`, ...replied(reply));
    return [];
  }
  for (const [path, text] of found) work.replace(path, text);
  const count = found.length === 1 ? "1 file" : `${found.length} files`;
  notify(`Loaded ${count} from ${zip.name}.`, ...replied(reply));
  return found.map(([path]) => path);
}

async function mayReplace(paths: string[]): Promise<boolean> {
  const content = [
    make("p", {}, "These files in the zip differ from your work here:"),
    make("ul", {}, ...paths.map((path) => make("li", {}, make("code", {}, path)))),
    make("p", {}, "What is replaced is kept under Earlier versions, below the list of lessons."),
  ];
  return (await ask("Replace your work?", content, ["Cancel", "Replace"])) === "Replace";
}

function showEarlier(onReplaced: (paths: string[]) => void) {
  const rows = work.earlier().map(({ key, path, time, text }) => {
    const restore = button("Restore", () => {
      work.replace(path, text);
      part<HTMLDialogElement>("dialog").close();
      notify(`Restored ${path}.`);
      onReplaced([path]);
    });
    const remove = button("Delete for good", () => {
      storage.set(key, null);
      row.remove();
    });
    const title = make("summary", {}, path, span("when", new Date(time).toLocaleString()));
    const actions = make("div", { className: "row" }, restore, remove);
    const folded = textIn(text);
    const code = folded ? `${text.slice(0, folded.from)} … ${text.slice(folded.to)}` : text;
    const row = make("details", {}, title, make("pre", {}, code), actions);
    return row;
  });
  const about = "When Reset, Load or Restore replaces your work, the old text is kept here.";
  const words = rows.length ? about : `${about} There is none yet.`;
  ask("Earlier versions", [make("p", {}, words), ...rows], ["Close"]);
}
