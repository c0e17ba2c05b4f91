const collator = new Intl.Collator(undefined, { numeric: true });

function keyOf(button) {
  const heading = button.closest("th");
  if (!heading.classList.contains("map")) return (row) => row.cells[heading.cellIndex].textContent;
  const exercise = [...heading.querySelectorAll("button")].indexOf(button);
  return (row) => row.getElementsByTagName("i")[exercise].title;
}

document.addEventListener("click", ({ target: button }) => {
  if (button.tagName !== "BUTTON") return;
  const table = button.closest("table");
  const order = button.dataset.order === "1" ? -1 : 1;
  for (const other of table.querySelectorAll("[data-order]")) delete other.dataset.order;
  button.dataset.order = order;
  const key = keyOf(button);
  const body = table.tBodies[0];
  const rows = [...body.rows].map((row) => [key(row), row]);
  rows.sort(([first], [second]) => order * collator.compare(first, second));
  body.remove(); // rows move far faster while they are not in the page
  for (const [, row] of rows) body.append(row);
  table.append(body);
});
