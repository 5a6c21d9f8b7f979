import { attempt, element, onSubmit, request } from "./common.js";
import { watch } from "./progress.js";

const one = (selector) => document.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const chosen = new Map(); // from each file field to its files
const LARGEST_TEXT = 1_000_000;

function order(form) {
  const body = new FormData(form);
  // A box that is not ticked would be left out, and the server's default would then apply.
  for (const box of all("[type=checkbox]", form)) body.set(box.name, box.checked);
  let size = 0;
  for (const input of all("[type=file]", form)) {
    body.delete(input.name);
    for (const file of chosen.get(input)) {
      body.append(input.name, file);
      if ((size += file.size) > input.dataset.largest) throw new Error(input.dataset.tooLarge);
    }
  }
  if (new Blob([body.get("text") ?? ""]).size > LARGEST_TEXT) {
    throw new Error("That is too long to paste. Save it as a file, and drop that here.");
  }
  return [...body].length ? body : null;
}

for (const form of all("form[method=post]")) {
  onSubmit(form, async () => {
    const response = await request(form.action, { method: "POST", body: order(form) });
    location.assign(`/runs/${encodeURIComponent((await response.json()).name)}`);
  });
}

for (const box of all("[data-enter-sends]")) {
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    box.form.requestSubmit();
  });
}

function choose(input, files) {
  chosen.set(input, files);
  const rows = files.map((file) => {
    const remove = Object.assign(element("button", "", "Remove"), { type: "button", ariaLabel: `Remove ${file.name}` });
    remove.addEventListener("click", () => {
      choose(input, files.filter((other) => other !== file));
      input.focus();
    });
    return element("li", "", element("span", "", file.name), remove);
  });
  input.closest(".field").querySelector(".chosen").replaceChildren(...rows);
}

function add(input, files) {
  choose(input, input.multiple ? [...chosen.get(input), ...files] : [...files].slice(0, 1));
  input.value = "";
}

for (const input of all("[type=file]")) {
  chosen.set(input, []);
  input.addEventListener("change", () => add(input, input.files));
}

// A file that is dropped beside a field goes to the first one. The browser would otherwise leave the page for it.
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    const zone = event.target.closest?.(".drop") ?? one(".drop");
    if (!zone || !event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    for (const other of all(".drop")) other.classList.toggle("over", other === zone && type === "dragover");
    if (type === "drop") add(zone.querySelector("input"), event.dataTransfer.files);
  });
}

// A report that is copied from a web page has its citations as links, which a text box would drop.
one("#text")?.addEventListener("paste", (event) => {
  const [html, text] = ["text/html", "text/plain"].map((type) => event.clipboardData.getData(type));
  if (event.target.value.trim() || !/<a\s[^>]*href="http/i.test(html) || /https?:\/\//.test(text)) return;
  event.preventDefault();
  add(one("[name=report]"), [new File(["\ufeff", html], "pasted report with links.html")]);
  event.target.placeholder = "What you pasted is kept below as a file, so that its links are not lost.";
});

const workflow = one("[name=workflow]");
if (workflow) {
  const explain = () => (one("#about-workflow").textContent = workflow.selectedOptions[0].dataset.about);
  workflow.addEventListener("change", explain);
  addEventListener("pageshow", explain);
}

for (const link of all("#exports a")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    attempt(one("#exports"), async () => {
      const response = await request(link.href);
      const download = response.headers.get("Content-Disposition").split('"')[1];
      const href = URL.createObjectURL(await response.blob());
      Object.assign(element("a", ""), { href, download }).click();
      one("#exports").hidePopover();
    });
  });
}

// Other sites may not be framed here, so the report's links to them open a tab.
const frame = one("iframe");
function adopt() {
  for (const link of all("a[href^=http i]", frame.contentDocument)) link.target = "_blank";
  frame.contentDocument.addEventListener("pointerdown", () => one(":popover-open")?.hidePopover());
}
if (frame) {
  frame.addEventListener("load", adopt);
  adopt();
}

onSubmit(one("#sign-in"), async () => {
  await request("/api/session", { method: "POST", headers: { Authorization: `Bearer ${one("#token").value}` } });
  location.reload();
});

onSubmit(one("#setup"), async () => {
  const checks = await (await request("/api/health")).json();
  const rows = checks.map(({ name, ok, detail, fix }) => {
    const state = element("span", `state ${ok ? "good" : "bad"}`, ok ? "Ready" : "Not ready");
    const title = element("b", "", name[0].toUpperCase() + name.slice(1));
    return element("li", "", title, element("p", "", state, " ", detail), element("p", "", fix));
  });
  one("#setup ul").replaceChildren(...rows);
});

for (const time of all("time:not([datetime=''])")) {
  time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}

if (one("#progress")) watch(one("#progress"));
