"use strict";
const fields = document.getElementById("fields");
const questions = document.getElementById("questions");
const search = fields.querySelector("input");
const statusLine = fields.querySelector("[role=status]");
const filters = [...fields.querySelectorAll(".controls button")];
const blocks = [...fields.querySelectorAll(".block")].map((block) => [block, [...block.querySelector("tbody").rows]]);
const texts = new Map();
let verdict = "";

const fold = (text) => text.normalize("NFC").toLowerCase();

function fits(row, words) {
  if (verdict && !row.classList.contains(verdict)) return false;
  if (words.length && !texts.has(row)) texts.set(row, fold(row.textContent));
  return words.every((word) => texts.get(row).includes(word));
}

function filter() {
  const words = fold(search.value).split(/\s+/).filter(Boolean);
  let shown = 0;
  let total = 0;
  for (const [block, rows] of blocks) {
    const before = shown;
    for (const row of rows) {
      const hide = !fits(row, words);
      if (row.hidden !== hide) row.hidden = hide;
      if (!hide) shown += 1;
    }
    total += rows.length;
    block.hidden = shown === before;
    block.classList.toggle("first", before === 0);
  }
  for (const button of filters) button.setAttribute("aria-pressed", button.value === verdict);
  const count = statusLine.dataset.showing.replace("{0}", shown.toLocaleString()).replace("{1}", total.toLocaleString());
  statusLine.textContent = shown === total ? "" : shown ? count : statusLine.dataset.none;
}

function reveal(hash) {
  const row = document.getElementById(hash.slice(1));
  if (!row || !row.hidden) return;
  verdict = search.value = "";
  filter();
  row.scrollIntoView();
}

function email(cards) {
  let number = 0;
  const parts = cards.map((card) => {
    const asks = [...card.querySelectorAll(".ask")].map((ask) => `${++number}. ${ask.textContent}`);
    const owner = card.querySelector("h3");
    return (owner && cards.length > 1 ? [owner.textContent, ...asks] : asks).join("\n");
  });
  return [questions.dataset.greeting, ...parts, questions.dataset.closing].join("\n\n") + "\n";
}

async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // A page that is not served securely has only the old way.
    const area = document.body.appendChild(document.createElement("textarea"));
    area.value = text;
    area.style.position = "fixed";
    area.select();
    const copied = document.execCommand("copy");
    area.remove();
    return copied;
  }
}

for (const button of filters) {
  button.addEventListener("click", () => {
    verdict = button.value === verdict ? "" : button.value;
    filter();
  });
}
for (const button of questions.querySelectorAll(".copy")) {
  const label = button.textContent;
  const card = button.closest(".card");
  button.hidden = false;
  button.addEventListener("click", async () => {
    const copied = await copy(email(card ? [card] : [...questions.querySelectorAll(".card")]));
    button.textContent = copied ? questions.dataset.copied : questions.dataset.failed;
    setTimeout(() => (button.textContent = label), 2000);
  });
}
search.addEventListener("input", filter);
addEventListener("hashchange", () => reveal(location.hash));
addEventListener("click", (event) => reveal(event.target.closest("a")?.hash ?? ""));
addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((more) => (more.open = true)));
fields.querySelector(".controls").hidden = false;
