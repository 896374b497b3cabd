import { call, change } from "../api.js";
import { attempt, button, count, day, fill, h, moment } from "../dom.js";
import { forget } from "../forget.js";
import { heading, meta, quote, section, welcome } from "../parts.js";

const POLL_MS = 3000;
const TILES = ["episodes", "projects", "entities", "signals", "decisions", "principles", "guards"];

function health(status) {
  const { index, model, cognition } = status;
  const problems = [...status.problems.map(({ detail }) => detail), model.problem];
  const stops = (subject) => status.problems.some((problem) => problem.subject === subject);
  const capture = stops("capture") ? "stopped" : stops("hooks") ? "needs attention" : "on";
  const next = (time) => (time ? moment(time) : "off");
  const facts = {
    Capture: status.paused_since ? `paused since ${moment(status.paused_since)}` : capture,
    Index: index.pending
      ? `${count(index.pending, "item")} still to embed`
      : `up to date, ${count(index.items, "item")}`,
    "Embedding model": index.model,
    "Language model": model.backend !== "none" ? `${model.backend}, ${model.waiting} waiting` : "none",
    "Next meditation": next(cognition.next_meditation),
    "Next daydream": next(cognition.next_daydream),
    "Last backup": status.last_backup ?? "none",
    Database: status.database,
    Version: status.version,
  };
  return [
    problems.filter(Boolean).map((problem) => h("p.problem", problem)),
    h(
      "div.tiles",
      TILES.map((name) => h("div.card", h("b", status[name].toLocaleString()), h("span", name))),
    ),
    section(
      "Ingest and upkeep",
      h(
        "dl.facts.card",
        Object.entries(facts).map(([name, value]) => [h("dt", name), h("dd", value)]),
      ),
    ),
  ];
}

/** Keeps the figures current for as long as they are on the page. */
function watched(status) {
  const box = h("div", health(status));
  const look = async () => {
    if (!box.isConnected) return;
    try {
      if (!document.hidden) fill(box, health(await call("status")));
    } catch (error) {
      fill(box, h("p.problem", error.message));
    }
    setTimeout(look, POLL_MS);
  };
  setTimeout(look, POLL_MS);
  return box;
}

function projects(overview) {
  const cells = ({ project, sessions, first, last }) => [
    project,
    sessions.toLocaleString(),
    day(`${first}T12:00`),
    day(`${last}T12:00`),
  ];
  const line = (tag, texts) =>
    h(
      "tr",
      texts.map((text) => h(tag, text)),
    );
  return h(
    "div.card",
    h(
      "table",
      line("th", ["Project", "Sessions", "First", "Last"]),
      overview.map((one) => line("td", cells(one))),
    ),
  );
}

function forgetting(project) {
  const phrase = h("input", {
    required: true,
    "aria-label": "Text to forget",
    placeholder: "Everything that contains this text",
  });
  const onsubmit = (event) => (event.preventDefault(), attempt(() => forget({ query: phrase.value })));
  const whole = project && button("Forget this project…", () => forget({ project }));
  return [
    h(
      "p.note",
      "You see what would go before anything is erased. A message or a session is forgotten from its details.",
    ),
    h("form.filters", { onsubmit }, phrase, h("button", "Forget…"), whole),
  ];
}

export default async function status({ project }) {
  const [now, overview, log] = await Promise.all([
    call("status"),
    call("overview"),
    call("log", { project, limit: 8 }),
  ]);
  const injected = log.filter(({ event }) => event === "injected").reverse();
  const entry = ({ time, items }) =>
    h(
      "div.card",
      meta(moment(time)),
      items.map((item) => quote(item)),
    );
  return [
    heading(
      "Status",
      "What is stored, and what is still being worked on.",
      button("Reflect now", () => change("reflect")),
    ),
    watched(now),
    overview.length ? [section("Projects", projects(overview)), section("Forget", forgetting(project))] : welcome(),
    injected.length > 0 && section("Lately given to your agent", h("div.list", injected.map(entry))),
  ];
}
