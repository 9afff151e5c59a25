// Sorts and filters the rows of a sweep's index.

const table = document.getElementById("index");
const [text, choice, shown] = ["text", "choice", "shown"].map((id) => document.getElementById(id));
const rows = [...table.tBodies[0].rows].map((row) => ({
  row,
  words: [...row.cells].map((cell) => cell.textContent.toLowerCase()).join(" "),
  tags: [row.className, ...[...row.cells].slice(1).map((cell) => cell.textContent)],
}));

function filter() {
  const wanted = text.value.toLowerCase().split(/\s+/);
  for (const { row, words, tags } of rows) {
    const isChosen = !choice.value || tags.includes(choice.value);
    row.hidden = !(isChosen && wanted.every((word) => words.includes(word)));
  }
  shown.textContent = rows.filter(({ row }) => !row.hidden).length.toLocaleString("en");
}

text.oninput = choice.oninput = filter;
// Going back to the page restores the fields, and fires no input.
addEventListener("pageshow", filter);
const { compare } = new Intl.Collator("en", { numeric: true });
// Tablesort's comparisons run backwards.
window.Tablesort.extend("natural", () => false, (a, b) => compare(b, a));
new window.Tablesort(table);
