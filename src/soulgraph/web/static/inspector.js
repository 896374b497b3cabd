// The side panel: one item in full, with what it rests on.

import { act, call } from "./api.js";
import { rateChart } from "./chart.js";
import { button, count, day, h } from "./dom.js";
import { forget } from "./forget.js";
import { decisionButtons, editButton, lineage, muteButton, states } from "./memory.js";
import { badge, fold, meta, origin, prose, quote, section, sessionCard, sessionHref } from "./parts.js";
import { remarks, standing, verdicts } from "./principle.js";
import { current, go, href } from "./route.js";

const QUOTES = 12;
const LONGEST = 16000; // characters shown at once: a pasted log can be megabytes

const sessionLink = (id) => h("a.button", { href: sessionHref(id) }, "Read the session");

function quotes(title, list, options) {
  return (
    list.length > 0 &&
    section(
      title,
      list.map((one) => quote(one, options)),
    )
  );
}

function evidence(item, found) {
  const draw = (list) => list.map((one) => quote(one, { about: item.text }));
  const older = found.slice(0, -QUOTES);
  const earlier = older.length > 0 && fold("earlier", `${older.length} earlier`, h("div.list", draw(older)));
  return found.length > 0 && section("Evidence", earlier, draw(found.slice(-QUOTES)));
}

/** The rules that ask for the opposite. An open conflict can be settled here. */
async function conflicts(item, others) {
  const open = await call("tensions");
  const conflict = (other) => {
    const tension = open.find(({ principles }) => principles.every(({ id }) => id === item.id || id === other.id));
    const keep = (label, kept) =>
      button(label, () => act("settle_tension", { id: tension.id, keep: kept }, "Settled."), { look: "quiet" });
    return [quote(other), tension && h("div.actions", keep("Reject that one", item.id), keep("Keep both", "both"))];
  };
  return section("In tension with", others.map(conflict));
}

async function principle(item, { evidence: found, history, supersedes, tensions }) {
  const [rates, guards] = await Promise.all([call("rates", { ids: [item.id] }), call("guards")]);
  const guard = guards.find(({ id }) => id === item.id);
  const chart = rateChart(rates[item.id]);
  const turns = history.filter(
    (step, n) => step.status !== history[n - 1]?.status || step.text !== history[n - 1].text,
  );
  const turn = ({ status, time, reason, text }) =>
    h("div.step", meta(badge(status), day(time)), h("p", reason), text !== item.text && h("p.note", `“${text}”`));
  return [
    h("h2.said", item.text),
    standing(item, guard),
    remarks(item),
    lineage({ ...item, replaces: [], earlier_words: [] }),
    h("div.actions", verdicts(item, guard)),
    chart && section("How often you had to say it", chart),
    evidence(item, found),
    tensions.length > 0 && (await conflicts(item, tensions)),
    quotes("Replaces", supersedes),
    section("History", turns.map(turn)),
  ];
}

async function episode(item) {
  const { before, after } = await call("fetch", { id: item.id });
  const [start, rest] = [item.text.slice(0, LONGEST), item.text.slice(LONGEST)];
  return [
    h("p.said.whole", start),
    rest && fold("rest", "The rest of it", h("p.said.whole", rest)),
    lineage(item),
    h("div.actions", item.session && sessionLink(item.id), !item.not_editable && editButton(item)),
    quotes("Before", before, { length: 400 }),
    quotes("After", after, { length: 400 }),
  ];
}

function other(item, { evidence: found }) {
  const isBrief = item.kind === "insight" || item.kind === "seed";
  // A citation looks like [1a2b3c4d].
  const keys = [...item.text.matchAll(/\[([0-9a-f]{8})\]/g)].map(([, key]) => [key, key]);
  const title = h(item.invalid_at ? "h2.said.ended" : "h2.said", item.text);
  return [
    isBrief ? prose(item.text, Object.fromEntries(keys)) : title,
    lineage(item),
    h("div.actions", item.kind === "decision" ? decisionButtons(item) : !item.not_editable && editButton(item)),
    evidence(item, found),
  ];
}

function footer(item) {
  const isSaid = item.kind === "episode" && item.session;
  return h(
    "div.actions.footer",
    current().view !== "graph" &&
      h("a.button", { href: href({ around: item.id, item: item.id }, "graph") }, "Show in graph"),
    !["signal", "pattern"].includes(item.kind) && muteButton(item),
    button("Forget…", () => forget({ id: item.id })),
    isSaid && button("Forget session…", () => forget({ session: item.session, beside: item.id })),
  );
}

function fact({ fact: text, valid_at: from, invalid_at: until }) {
  return h(
    "div.step",
    meta(badge(until && "ended"), from && `${day(from)} to ${until ? day(until) : "now"}`),
    h("p.said", text),
  );
}

/** The panel's contents for a node that is not an item: an entity, a session or a project. */
async function hub(node, { nodes, edges }) {
  const facts = edges.filter((edge) => edge.fact && [edge.source, edge.target].includes(node.id));
  const said = nodes.filter((one) => one.kind === "episode").sort((a, b) => new Date(a.time) - new Date(b.time));
  const { sessions = [] } = node.kind === "project" ? await call("sessions", { project: node.id }) : {};
  const session = node.session && { session: node.session, beside: node.id };
  const which = { project: { project: node.id }, session }[node.kind];
  return [
    h("h2.said", node.label ?? node.text),
    facts.length > 0 && section("Facts", facts.map(fact)),
    node.kind === "project" && h("a.button", { href: href({ project: node.id }, "graph") }, "Show only this project"),
    node.kind === "session" && sessionLink(node.id),
    sessions.length > 0 && section("The latest sessions", sessions.slice(0, QUOTES).map(sessionCard)),
    quotes(`The latest ${count(said.length, "message")}`, said),
    which &&
      h(
        "div.actions.footer",
        button(`Forget ${node.kind}…`, () => forget(which)),
      ),
  ];
}

const bar = (title) =>
  h("div.bar", title, h("button.icon", { "aria-label": "Close details", onclick: () => go({ item: null }) }, "×"));

/** The panel's contents for any node of the graph. */
export async function details(id) {
  let why, item;
  try {
    [why, { item }] = await Promise.all([call("why", { id }), call("show", { id, turns: 0 })]);
  } catch (error) {
    if (error.status !== 404) throw error;
    const piece = await call("atlas_around", { id });
    const node = piece.nodes.find((one) => one.id === id);
    return [bar(origin(node)), await hub(node, piece)];
  }
  const body = await ({ principle, episode }[item.kind] ?? other)(item, why);
  const about = item.kind === "principle" ? { kind: item.kind, group: item.group } : item;
  return [bar(origin(about, item.branch, ...states(item))), body, footer(item)];
}

export const failure = (error) => [bar(h("span")), h("p.problem", error.message)];
