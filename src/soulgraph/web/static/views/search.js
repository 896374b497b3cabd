import { call } from "../api.js";
import { count, day, h } from "../dom.js";
import { GROUPS, badge, card, empty, filters, heading, select } from "../parts.js";

const KINDS = ["episode", "decision", "lesson", "principle", "pattern", "insight", "seed", "signal", "entity", "fact"];
const LIMIT = 40;

/** The text, with the query's words marked. */
function marked(text, query) {
  const words = query.match(/[\p{L}\p{N}_]{3,}/gu)?.filter((word) => !/^(the|and|for|why|did|what|how)$/i.test(word));
  if (!words?.length) return text;
  return text.split(new RegExp(`(${words.join("|")})`, "iu")).map((part, n) => (n % 2 ? h("mark", part) : part));
}

async function results({ q, project, group, kind, as_of: asOf }) {
  if (!q?.trim())
    return empty("Ask in your own words", "Such as “why did we leave RabbitMQ?”, a file’s name, or an error.");
  const end = asOf && new Date(`${asOf}T23:59:59`).toISOString();
  const answer = await call("search", { query: q, project, group, kind, as_of: end, limit: LIMIT });
  const found = answer.results;
  const row = (item) =>
    card(
      item,
      marked(item.excerpt ?? item.text, q),
      item.invalid_at && badge(`ended ${day(item.invalid_at)}`, "deprecated"),
      badge(item.mark),
    );
  if (!found.length) return empty("Nothing found", answer.notice ?? "Try other words, or fewer filters.");
  const summary = found.length === LIMIT ? `The best ${LIMIT} results.` : `${count(found.length, "result")}.`;
  return [h("p.note", { role: "status" }, summary, " ", answer.notice), h("div.list", found.map(row))];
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
