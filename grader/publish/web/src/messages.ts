// What the page tells or asks the learner, outside a lesson's results.
import { button, make, part } from "./dom";

type Content = Node | string;

export function notify(...content: Content[]) {
  const close = button("Close", dismiss, "quiet");
  part("notice").replaceChildren(make("div", {}, ...content), close);
}

export function dismiss() {
  part("notice").replaceChildren();
}

/** Resolves to the label of the button that was pressed. The first is the safe one. */
export function ask(title: string, content: Content[], labels: string[]): Promise<string> {
  const dialog = part<HTMLDialogElement>("dialog");
  const buttons = labels.map((label) => button(label, () => dialog.close(label)));
  const row = make("div", { className: "row" }, ...buttons);
  dialog.replaceChildren(make("h2", { id: "dialog-title" }, title), ...content, row);
  dialog.returnValue = "";
  dismiss();
  dialog.showModal();
  buttons[0]?.focus();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue);
  });
}
