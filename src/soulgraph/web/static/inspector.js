// The side panel: one item in full, with what it rests on.

import { call, change } from "./api.js";
import { rateChart } from "./chart.js";
import { button, count, day, fill, h, moment, toast } from "./dom.js";
import { forget } from "./forget.js";
import { badge, meta, origin, prose, quote, section } from "./parts.js";
import { remarks, standing, verdicts } from "./principle.js";
import { current, go, href, opens } from "./route.js";

const QUOTES = 12;
const LONGEST = 16000; // characters shown at once: a pasted log can be megabytes

function whole(text) {
  const shown = h("p.said.whole", text.slice(0, LONGEST));
  const more = button("Show all of it", () => (fill(shown, text), more.remove()));
  return [shown, text.length > LONGEST && more];
}

function evidence(item, found) {
  const quotes = (list) => list.map((one) => quote(one, { about: item.text }));
  const older = found.slice(0, -QUOTES);
  const more = button(`Show ${older.length} earlier`, () => more.replaceWith(...quotes(older)));
  return found.length > 0 && section("Evidence", older.length > 0 && more, quotes(found.slice(-QUOTES)));
}

async function principle({ item, evidence: found, history, supersedes, tensions }) {
  const [rates, guards] = await Promise.all([call("rates", { ids: [item.id] }), call("guards")]);
  const guard = guards.find(({ id }) => id === item.id);
  const chart = rateChart(rates[item.id]);
  const turns = history.filter(
    (step, n) => step.status !== history[n - 1]?.status || step.text !== history[n - 1].text,
  );
  const others = (title, list) =>
    list.length > 0 &&
    section(
      title,
      list.map((one) => quote(one)),
    );
  return [
    h("h2.said", item.text),
    standing(item, guard),
    remarks(item),
    h("div.actions", verdicts(item, guard)),
    chart && section("How often you had to say it", chart),
    evidence(item, found),
    others("In tension with", tensions),
    others("Replaces", supersedes),
    section(
      "History",
      turns.map((step) => h("div.step", meta(badge(step.status), day(step.time)), h("p", step.reason))),
    ),
  ];
}

async function episode({ item }) {
  const { before, after } = await call("fetch", { id: item.id });
  const turns = (title, list) =>
    list.length > 0 &&
    section(
      title,
      list.map((one) => quote(one, { length: 400 })),
    );
  return [whole(item.text), turns("Before", before), turns("After", after)];
}

function other({ item, evidence: found }) {
  const isBrief = item.kind === "insight" || item.kind === "seed";
  // A citation looks like [1a2b3c4d].
  const keys = [...item.text.matchAll(/\[([0-9a-f]{8})\]/g)].map(([, key]) => [key, key]);
  return [isBrief ? prose(item.text, Object.fromEntries(keys)) : h("h2.said", item.text), evidence(item, found)];
}

function footer(item) {
  const mark = (verdict) => change("mark", { id: item.id, verdict });
  const mute = () => mark("mute").then(() => toast("It will not be injected again.", { undo: () => mark("clear") }));
  return h(
    "div.actions.footer",
    current().view !== "graph" &&
      h("a.button", { href: href({ around: item.id, item: item.id }, "graph") }, "Show in graph"),
    item.kind === "episode" && button("Mute", mute),
    button("Forget…", () => forget({ id: item.id })),
    item.kind === "episode" && item.session && button("Forget session…", () => forget({ session: item.session, beside: item.id })),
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
function hub(node, { nodes, edges }) {
  const facts = edges.filter((edge) => edge.fact && [edge.source, edge.target].includes(node.id));
  const said = nodes.filter((one) => one.kind === "episode").sort((a, b) => new Date(a.time) - new Date(b.time));
  const sessions = node.kind === "project" ? nodes.filter((one) => one.kind === "session") : [];
  const sessionLink = (one) => h("a.quote", opens(one.id), moment(one.time));
  const title = node.kind === "session" ? `A session in ${node.project ?? "no project"}` : node.text;
  const session = node.session && { session: node.session, beside: node.id };
  const which = { project: { project: node.id }, session }[node.kind];
  return [
    h("h2.said", title),
    facts.length > 0 && section("Facts", facts.map(fact)),
    node.kind === "project" && h("a.button", { href: href({ project: node.id }, "graph") }, "Show only this project"),
    sessions.length > 0 && section("The latest sessions", sessions.map(sessionLink)),
    said.length > 0 &&
      section(
        `The latest ${count(said.length, "message")}`,
        said.map((one) => quote(one)),
      ),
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
  let why;
  try {
    why = await call("why", { id });
  } catch (error) {
    if (error.status !== 404) throw error;
    const piece = await call("atlas_around", { id });
    const node = piece.nodes.find((one) => one.id === id);
    return [bar(origin(node)), hub(node, piece)];
  }
  const { item } = why;
  const body = await ({ principle, episode }[item.kind] ?? other)(why);
  const title = item.kind === "principle" ? origin({ kind: item.kind, group: item.group }) : origin(item, item.branch);
  return [bar(title), body, footer(item)];
}

export const failure = (error) => [bar(h("span")), h("p.problem", error.message)];
