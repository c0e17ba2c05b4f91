// Make and find elements. A string always goes in as text.
import type { Paragraph, Reply } from "./protocol";

export function part<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export const span = (className: string, ...children: (Node | string)[]) =>
  make("span", { className }, ...children);

export const button = (label: string, onclick: () => void, className = "") =>
  make("button", { type: "button", className, onclick }, label);

/** What stands between backticks is set as code. */
export const prose = (text: string) =>
  text.split(/`([^`]+)`/).map((piece, index) => (index % 2 ? make("code", {}, piece) : piece));

/** Prose wraps. Lines of code that follow each other share a block, which keeps their columns. */
export function said(paragraphs: Paragraph[]): HTMLElement[] {
  const blocks: HTMLElement[] = [];
  for (const { text, colour, bold, is_prose } of paragraphs) {
    const className = `${colour ?? ""} ${bold ? "bold" : ""}`;
    const last = blocks.at(-1);
    if (is_prose || (bold && !text.startsWith(" ")))
      blocks.push(make("p", { className }, ...prose(text)));
    else if (last?.tagName === "PRE") last.append("\n", span(className, text));
    else if (text) blocks.push(make("pre", {}, span(className, text)));
  }
  return blocks;
}

export function replied({ error, paragraphs }: Reply): HTMLElement[] {
  return error ? [make("p", { className: "red" }, ...prose(error))] : said(paragraphs ?? []);
}

/** Let one button of a group be pressed at a time. Returns a function that presses one. */
export function tabs(group: HTMLElement, onChoose: (value: string) => void) {
  const buttons = group.querySelectorAll("button");
  const choose = (value: string) => {
    for (const one of buttons) one.setAttribute("aria-pressed", `${one.value === value}`);
    onChoose(value);
  };
  for (const one of buttons) one.onclick = () => choose(one.value);
  return choose;
}
