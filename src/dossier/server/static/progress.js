// The live tree of agents, and the questions that a run puts to its user.
import { element, onSubmit, request } from "./common.js";

const byId = (id) => document.getElementById(id);
const COUNTED = { searched: "Searches", fetched: "Sources read", checked: "Checks", model_called: "Model calls" };
const OUTCOMES = { done: "done", salvaged: "cut short", PASS: "passed review", WEAK: "weak", FAIL: "failed review" };
const agents = new Map();
const counts = new Map();

// The agent itself, or else the nearest one above it that is shown.
function nearest(path) {
  return agents.get(path) ?? (path ? nearest(path.slice(0, Math.max(path.lastIndexOf("/"), 0))) : null);
}

function begin({ agent: path, task }) {
  const name = path.split("/").at(-1).replaceAll(/[-_]/g, " ");
  const [outcome, steps, below] = [element("i", ""), element("ul", "steps"), element("ul", "agents")];
  const summary = element("summary", "", element("b", "", name), " ", element("span", "", task), " ", outcome);
  const details = Object.assign(element("details", "", summary, steps), { open: true });
  const row = element("li", "agent working", details, below);
  (nearest(path)?.below ?? byId("tree")).append(row);
  agents.set(path, { row, details, outcome, steps, below });
}

function show({ line, tone, entry }) {
  const agent = agents.get(entry.agent);
  if (entry.type in COUNTED && !entry.unread) {
    counts.set(COUNTED[entry.type], (counts.get(COUNTED[entry.type]) ?? 0) + 1);
    byId("counts").textContent = [...counts].map(([name, count]) => `${name}: ${count}`).join(" · ");
  }
  if (entry.type === "agent_started") {
    if (!agent) begin(entry);
  } else if (entry.type === "agent_ended" && agent) {
    agent.row.className = `agent ${tone}`;
    agent.outcome.textContent = OUTCOMES[entry.outcome] ?? entry.outcome;
    agent.details.open = false;
  } else if (line && !(entry.type === "model_called" && entry.reply)) {
    const words = entry.type === "acted" ? line.replace(/^\S+/, (tool) => `${tool.replaceAll("_", " ")}:`) : line;
    (nearest(entry.agent)?.steps ?? byId("tree")).append(element("li", `step ${tone}`, words));
  }
}

export function watch(place) {
  const { api } = place.dataset;
  const [states, wasActive] = [JSON.parse(place.dataset.states), JSON.parse(place.dataset.active)];
  const title = document.title;
  let events = null;
  let seen = 0;
  let question = null;

  function ask(next) {
    if (next?.id === question?.id) return;
    question = next;
    for (const kind of ["plan", "approval"]) byId(kind).hidden = next?.kind !== kind;
    if (next?.kind === "plan") Object.assign(byId("lines"), { value: next.lines.join("\n") }).focus();
    if (next?.kind === "approval") {
      byId("approval").querySelector("blockquote").textContent = next.lines[0];
      byId("approval").querySelector("h2").focus();
    }
  }

  function reply(lines) {
    const body = JSON.stringify({ question: question.id, lines });
    return request(`${api}/reply`, { method: "POST", headers: { "Content-Type": "application/json" }, body });
  }

  onSubmit(byId("plan"), () => reply(byId("lines").value.split("\n").filter((line) => line.trim())));
  onSubmit(byId("approval"), ({ submitter }) => reply(submitter.value === "yes" ? question.lines : []));
  place.classList.toggle("live", wasActive);

  function update(status) {
    const active = ["queued", "running", "waiting"].includes(status.state);
    if (!active) events.close();
    if (active !== wasActive) return location.replace(location.pathname);
    if (!active) return;
    const [tone, label] = states[status.state];
    Object.assign(byId("state"), { className: `state ${tone}`, textContent: label });
    byId("note").textContent = status.state === "queued" ? "It starts when its turn comes." : status.message;
    document.title = `${label}: ${title}`;
    ask(status.question);
    // A browser allows a site six connections, so a tab that nobody looks at lets go of its own and asks later.
    if (document.hidden) events.close();
  }

  function connect() {
    events?.close();
    events = new EventSource(`${api}/events?after=${seen}`);
    events.addEventListener("status", ({ data }) => update(JSON.parse(data)));
    events.addEventListener("step", ({ data, lastEventId }) => {
      seen = lastEventId;
      show(JSON.parse(data));
    });
    events.addEventListener("error", () => {
      const next = events.readyState === EventSource.CLOSED ? "Reload this page." : "Trying again…";
      byId("note").textContent = `Dossier cannot be reached. ${next}`;
    });
  }

  connect();
  if (wasActive) {
    document.addEventListener("visibilitychange", connect);
    setInterval(() => document.hidden && connect(), 10_000);
  }
}
