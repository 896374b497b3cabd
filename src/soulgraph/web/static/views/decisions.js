import { call } from "../api.js";
import { clip, day, h, percent } from "../dom.js";
import { decisionButtons } from "../memory.js";
import { badge, empty, filters, heading, meta, paged, select } from "../parts.js";
import { opens } from "../route.js";

function row(decision, start, end, textOf) {
  const { id, valid_at: from, invalid_at: until, replaced_by: successor } = decision;
  const position = (time) => (new Date(time) - start) / (end - start);
  const span = { left: percent(Math.min(position(from), 0.98)), right: percent(until ? 1 - position(until) : 0) };
  const related = (words, other, text) => h("p.note", words, h("a", opens(other), text));
  return h(
    until ? "article.card.decision.ended" : "article.card.decision",
    { tabindex: -1, "data-stop": id },
    h(
      "div",
      meta(
        h("span.kind", decision.project),
        decision.topic,
        badge(until ? (successor ? "replaced" : "ended") : decision.status),
      ),
      h("h2.said.plain", h("a", opens(id), clip(decision.text, 260))),
      decision.disputed && h("p.note", `May no longer hold. You said: “${decision.disputed}”`),
      successor && related("Replaced by: ", successor, clip(textOf.get(successor) ?? "a later decision", 100)),
      decision.replaces.map((old) => related("Replaced: ", old.id, clip(old.text, 100))),
      decision.conflicts.map((other) => related("In conflict with ", other, "another decision")),
      decision.elsewhere.slice(-3).map((other) => related(`${other.project} chose `, other.id, other.choice)),
    ),
    h(
      "div",
      h("div.track", h("span", { style: span })),
      meta(`${day(from)} to ${until ? day(until) : "now"}`),
      h("div.actions", decisionButtons(decision, "quiet")),
    ),
  );
}

export default async function decisions({ project, q, show }) {
  const found = await call("decisions", { project, query: q?.trim(), history: show !== "current" });
  found.sort((a, b) => new Date(b.valid_at) - new Date(a.valid_at));
  const [start, end] = [new Date(found.at(-1)?.valid_at), Date.now()];
  const textOf = new Map(found.map(({ id, text }) => [id, text]));
  const none = q ? "Try other words." : "Say “let’s use Postgres for the ledger” to your agent, and it shows up here.";
  return [
    heading("Decisions", "What was chosen, in which project, and for how long it held."),
    filters(
      h("input", {
        type: "search",
        name: "q",
        value: q,
        "aria-label": "Topic",
        placeholder: "A topic, such as database",
      }),
      select("show", "Show", { "": "With history", current: "Current only" }, show),
    ),
    found.length
      ? [
          h("div.axis", h("span", day(start)), h("span", "today")),
          await paged(found, (page) => page.map((one) => row(one, start, end, textOf))),
        ]
      : empty("No decisions found", none),
  ];
}
