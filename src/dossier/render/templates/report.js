"use strict";
// The page is complete without this script. It only copies and reorders what is there, and never parses text.
const panel = document.getElementById("panel");
const shown = document.getElementById("shown");
let current = null;
let returning = false;
let pressing = false;

function show(claim) {
  if (claim === current) return;
  current?.classList.remove("current");
  current = claim;
  claim.classList.add("current");
  const cards = claim.dataset.cards.split(" ").map((index) => document.getElementById(`c${index}`).cloneNode(true));
  for (const card of cards) card.removeAttribute("id");
  shown.replaceChildren(...cards);
  panel.classList.add("open");
  if (claim.closest("td")) claim.scrollIntoView({ block: "nearest", inline: "nearest" });
  panel.scrollTop = 0;
  const passage = shown.querySelector("mark")?.getBoundingClientRect();
  const frame = panel.getBoundingClientRect();
  if (passage) panel.scrollTop = Math.min(passage.bottom - frame.bottom + 16, passage.top - frame.top - 64);
  // On a phone the panel is a sheet, which must not cover the sentence that it explains.
  const sentence = claim.getBoundingClientRect();
  if (frame.left < sentence.left && sentence.bottom > frame.top) window.scrollBy(0, sentence.bottom - frame.top + 16);
}

function close(refocus) {
  if (!current) return;
  returning = true;
  if (refocus) current.focus({ preventScroll: true });
  returning = false;
  current.classList.remove("current");
  current = null;
  panel.classList.remove("open");
  shown.replaceChildren();
}

function sortBy(header) {
  const direction = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of header.parentElement.children) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", direction === 1 ? "ascending" : "descending");
  const body = header.closest("table").tBodies[0];
  const key = (row) => row.cells[header.cellIndex]?.dataset.key ?? "";
  const compare = header.classList.contains("number")
    ? (a, b) => parseFloat(a) - parseFloat(b) || 0
    : new Intl.Collator(undefined, { numeric: true }).compare;
  const unknownLast = (a, b) => (a === "") - (b === "") || direction * compare(a, b);
  body.append(...[...body.rows].sort((a, b) => unknownLast(key(a), key(b))));
}

// A press is left to its click: moving the page in the middle of it would land the click elsewhere.
document.addEventListener("pointerdown", () => (pressing = true));

document.addEventListener("focusin", ({ target }) => {
  if (target.matches(".claim") && !returning && !pressing) show(target);
});

document.addEventListener("click", (event) => {
  const claim = event.target.closest(".claim");
  const header = event.target.closest(".grid th");
  pressing = false;
  if (claim) {
    event.preventDefault();
    show(claim);
  } else if (header) sortBy(header);
  else if (event.target.id === "close") close(true);
  else if (event.target.closest('#panel a[href^="#"]')) close(false);
});

document.addEventListener("keydown", (event) => {
  pressing = false;
  if (event.key === "Escape") close(panel?.contains(document.activeElement));
  else if ((event.key === "Enter" || event.key === " ") && event.target.matches(".claim")) {
    event.preventDefault();
    show(event.target);
    (shown.querySelector("a.open") ?? panel).focus();
  }
});

const filter = document.getElementById("only-failed");
filter?.addEventListener("change", () => document.body.classList.toggle("only-failed", filter.checked));
