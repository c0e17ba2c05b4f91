// CodeMirror, set up for a lesson's file. It is loaded after the text is shown.
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { pythonLanguage } from "@codemirror/lang-python";
import * as language from "@codemirror/language";
import { searchKeymap } from "@codemirror/search";
import { EditorState, StateEffect, StateField, Transaction } from "@codemirror/state";
import * as views from "@codemirror/view";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import type { Mark } from "./protocol";
import { textIn } from "./site";

const setMarks = StateEffect.define<DecorationSet>();
const marks = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (old, change) =>
    change.effects.find((effect) => effect.is(setMarks))?.value ?? old.map(change.changes),
  provide: (field) => EditorView.decorations.from(field),
});

const SETUP = [
  views.lineNumbers(),
  views.highlightActiveLineGutter(),
  views.highlightSpecialChars(),
  language.codeFolding({ placeholderText: "…" }),
  language.foldGutter(),
  language.indentUnit.of("    "),
  language.indentOnInput(),
  language.bracketMatching(),
  language.syntaxHighlighting(classHighlighter),
  pythonLanguage,
  history(),
  marks,
  EditorView.contentAttributes.of({ "aria-label": "Your code", "aria-describedby": "leave" }),
  views.keymap.of([
    { key: "Mod-Enter", run: () => true }, // the page checks on it
    ...defaultKeymap,
    ...historyKeymap,
    ...searchKeymap,
    ...language.foldKeymap,
    indentWithTab,
  ]),
];

export class Editor {
  private view: EditorView;

  constructor(parent: HTMLElement, text: string, onEdit: (text: string) => void) {
    const listener = EditorView.updateListener.of(({ transactions, state }) => {
      const isEdit = (one: Transaction) => one.docChanged && !one.annotation(Transaction.remote);
      if (transactions.some(isEdit)) onEdit(state.doc.toString());
    });
    const state = EditorState.create({ doc: text, extensions: [SETUP, listener] });
    this.view = new EditorView({ parent, state });
    const folded = textIn(state.doc.toString());
    if (folded) this.view.dispatch({ effects: language.foldEffect.of(folded) });
  }

  /** Show text that came from elsewhere. Only what differs changes, so folds and the cursor stay. */
  show(text: string) {
    const old = this.view.state.doc.toString();
    const most = Math.min(old.length, text.length);
    let [from, tail] = [0, 0];
    while (from < most && old[from] === text[from]) from++;
    while (from + tail < most && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
    this.view.dispatch({
      changes: { from, to: old.length - tail, insert: text.slice(from, text.length - tail) },
      annotations: [Transaction.remote.of(true), Transaction.addToHistory.of(false)],
      effects: setMarks.of(Decoration.none),
    });
  }

  mark(mark: Mark | null) {
    const { doc } = this.view.state;
    const found = [];
    if (mark && mark.line >= 1 && mark.line <= doc.lines) {
      const line = doc.line(mark.line);
      const letters = [...line.text.trimStart()]; // Python counts an emoji as one column
      const at = (column: number) => line.to - letters.slice(column).join("").length;
      const [from, to] = [at(mark.start), mark.end ? at(mark.end) : line.to];
      found.push(Decoration.line({ class: "suspect-line" }).range(line.from));
      if (from < to) found.push(Decoration.mark({ class: "suspect" }).range(from, to));
    }
    this.view.dispatch({ effects: setMarks.of(Decoration.set(found, true)) });
  }

  jumpTo(name: string) {
    const { doc } = this.view.state;
    const definitions = doc.toString().matchAll(new RegExp(`^(def|class) +${name}\\b`, "gm"));
    const anchor = [...definitions].at(-1)?.index ?? doc.length;
    const effects = EditorView.scrollIntoView(anchor, { y: "start", yMargin: 12 });
    this.view.dispatch({ selection: { anchor }, effects });
    if (matchMedia("(hover: hover)").matches) this.view.focus(); // a phone's keyboard would rise
  }

  close() {
    this.view.destroy();
  }
}
