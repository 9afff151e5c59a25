// Sorts and filters the rows of a sweep's index.

const table = document.getElementById("index");
const [text, choice, knob, shown] = ["text", "choice", "knob", "shown"].map((id) =>
  document.getElementById(id),
);
const rows = [...table.tBodies[0].rows].map((row) => ({
  row,
  words: [...row.cells].map((cell) => cell.textContent.toLowerCase()).join(" "),
}));

/** What a row can be chosen by. Under one knob, only that knob's verdict counts. */
function tagsOf(row) {
  const cells = [...row.cells].slice(1);
  if (!knob.value || row.className === "failed") {
    return [row.className, ...cells.map((cell) => cell.textContent)];
  }
  const own = cells.find((cell) => cell.dataset.label === knob.value);
  return own.textContent ? [own.className ? "finding" : "clear", own.textContent] : [];
}

function filter() {
  const wanted = text.value.toLowerCase().split(/\s+/);
  for (const { row, words } of rows) {
    const isChosen = !choice.value || tagsOf(row).includes(choice.value);
    row.hidden = !(isChosen && wanted.every((word) => words.includes(word)));
  }
  shown.textContent = rows.filter(({ row }) => !row.hidden).length.toLocaleString("en");
}

text.oninput = choice.oninput = filter;
knob.oninput = () => {
  if (knob.value) choice.value ||= "finding";
  filter();
};
// Going back to the page restores the fields, and fires no input.
addEventListener("pageshow", filter);
const { compare } = new Intl.Collator("en", { numeric: true });
// Tablesort's comparisons run backwards.
window.Tablesort.extend("natural", () => false, (a, b) => compare(b, a));
new window.Tablesort(table);
