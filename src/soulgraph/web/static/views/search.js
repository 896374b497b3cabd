import { call } from "../api.js";
import { count, day, h } from "../dom.js";
import { GROUPS, badge, card, empty, filters, heading, select, sessionHref } from "../parts.js";
import { href } from "../route.js";

const KINDS = ["episode", "decision", "fact", "lesson", "principle", "pattern", "insight", "seed", "signal", "entity"];
const LIMIT = 40;

const WORDS = new Intl.Segmenter(undefined, { granularity: "word" }); // it also splits Chinese, Japanese and Thai
// Words too short or too common to mark. One Han character is a word, but one or two hiragana are grammar.
const MINOR = /^(?:the|and|for|why|did|what|how|[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Hiragana}]{1,2}|\P{sc=Han})$/iu;

/** The text, with the query's words marked. */
function marked(text, query) {
  const found = [...WORDS.segment(query)].filter(({ isWordLike }) => isWordLike).map(({ segment }) => segment);
  const major = found.filter((word) => !MINOR.test(word));
  const words = (major.length ? major : found).sort((a, b) => b.length - a.length);
  if (!words.length) return text;
  const pattern = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|");
  return text.split(new RegExp(`(${pattern})`, "iu")).map((part, n) => (n % 2 ? h("mark", part) : part));
}

function hit(item, query) {
  const ended = item.invalid_at && badge(`ended ${day(item.invalid_at)}`, "deprecated");
  const isSaid = item.kind === "episode" && item.session;
  return h(
    "div.hit",
    card(item, marked(item.excerpt ?? item.text, query), ended, badge(item.mark)),
    isSaid && h("a.to-session", { href: sessionHref(item.id) }, "Read the session"),
  );
}

async function results({ q, project, group, kind, as_of: asOf, any }) {
  if (!q?.trim())
    return empty("Ask in your own words", "Such as “why did we leave RabbitMQ?”, a file’s name, or an error.");
  const end = asOf && new Date(`${asOf}T23:59:59`).toISOString();
  const asked = { query: q, project, group, kind, as_of: end, limit: LIMIT, only_related: any !== q };
  const { results: found, notice } = await call("search", asked);
  const anyway = any !== q && h("a.button", { href: href({ any: q }) }, "Show the nearest anyway");
  if (!found.length) return empty("Nothing matches", "Try other words, or fewer filters.", anyway);
  const summary = found.length === LIMIT ? `The best ${LIMIT} results.` : `${count(found.length, "result")}.`;
  return [
    h("p.note", { role: "status" }, summary, " ", notice),
    h(
      "div.list",
      found.map((item) => hit(item, q)),
    ),
  ];
}

export default async function search(params) {
  const kinds = Object.fromEntries(KINDS.map((kind) => [kind, kind]));
  return [
    heading("Search", "Every conversation, decision and principle, by keyword and by meaning."),
    filters(
      h("input", { type: "search", name: "q", value: params.q, "aria-label": "Search", "data-first": true }),
      h("button.primary", "Search"),
      h("div.break"),
      select("group", "Group", { "": "All groups", ...GROUPS }, params.group),
      select("kind", "Kind", { "": "All kinds", ...kinds }, params.kind),
      h("label", "As of", h("input", { type: "date", name: "as_of", value: params.as_of })),
    ),
    await results(params),
  ];
}
