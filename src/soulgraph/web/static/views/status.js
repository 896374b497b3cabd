import { call, change, changed } from "../api.js";
import { attempt, button, count, h, localDay, moment, toast } from "../dom.js";
import { forget } from "../forget.js";
import { badge, fold, heading, meta, quote, section, tile, welcome } from "../parts.js";

// By field of the status: what one is called, and several.
const TILES = {
  episodes: ["episode"],
  projects: ["project"],
  entities: ["entity", "entities"],
  signals: ["signal"],
  decisions: ["decision"],
  principles: ["principle"],
  guards: ["guard"],
};
const CHECKS_KEPT_MS = 60_000;

let checked; // {problems, at, checks}: doctor's checks start a process, so they are not run at every redraw

async function doctor(status) {
  const problems = JSON.stringify([status.problems, status.model.problem, !status.index.pending]);
  if (checked?.problems !== problems || Date.now() - checked.at > CHECKS_KEPT_MS)
    checked = { problems, at: Date.now(), checks: await call("checks") };
  return checked.checks;
}

const facts = (pairs) =>
  h(
    "dl.facts",
    pairs.map(([name, value]) => [h("dt", name), h("dd", value)]),
  );

function health(checks) {
  const problems = checks.filter(({ level }) => level !== "ok");
  const passed = checks.filter(({ level }) => level === "ok");
  const problem = ({ level, subject, detail }) =>
    h("div.finding", meta(badge(level), h("span.kind", subject)), h("p.said", detail));
  return h(
    "div.card.health",
    h("h2", problems.length ? `${count(problems.length, "thing needs", "things need")} attention` : "Everything works"),
    problems.map(problem),
    fold("passed", `${count(passed.length, "check")} passed`, facts(passed.map((one) => [one.subject, one.detail]))),
  );
}

function upkeep({ index, model, cognition, ...status }) {
  const next = (time) => (time ? moment(time) : "off");
  const rows = {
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
  return h("div.card", facts(Object.entries(rows)));
}

async function reflect(before) {
  toast("Reflecting…");
  const after = await change("reflect");
  const kinds = ["principle", "decision", "pattern", "signal"];
  const news = kinds.map((kind) => [after[`${kind}s`] - before[`${kind}s`], kind]).filter(([more]) => more > 0);
  const found = news.map(([more, kind]) => count(more, `new ${kind}`)).join(", ");
  toast(`Reflected on everything: ${found || "nothing new"}.`);
}

function checkAgain() {
  checked = null;
  changed();
  toast("Checking again.");
}

function projects(overview) {
  const cells = ({ project, sessions, first, last }) => [
    project,
    sessions.toLocaleString(),
    localDay(first),
    localDay(last),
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
    name: "phrase",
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
      "What “soulgraph doctor” finds, and what is stored.",
      h(
        "div.actions",
        button("Check again", checkAgain),
        button("Reflect now", () => reflect(now)),
      ),
    ),
    health(await doctor(now)),
    h(
      "div.tiles",
      Object.entries(TILES).map(([field, names]) => h("div.card", tile(now[field], ...names))),
    ),
    section("Upkeep", upkeep(now)),
    overview.length ? [section("Projects", projects(overview)), section("Forget", forgetting(project))] : welcome(),
    injected.length > 0 && section("Lately given to your agent", h("div.list", injected.map(entry))),
  ];
}
