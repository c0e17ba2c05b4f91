// Typeset formulas. This is loaded only for a lesson that has some.
import katex from "katex";
import { make } from "./dom";
import { asset } from "./site";

const styles = make("link", { rel: "stylesheet", href: asset("formulas.css") });
const styled = new Promise((resolve) => styles.addEventListener("load", resolve));
document.head.append(styles);

export async function typeset(formulas: Iterable<HTMLElement>) {
  await styled;
  for (const formula of formulas) {
    katex.render(formula.textContent, formula, { displayMode: true, throwOnError: false });
  }
}
