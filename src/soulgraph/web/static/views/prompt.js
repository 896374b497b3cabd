import { call } from "../api.js";
import { day, h, percent } from "../dom.js";
import { badge, card, empty, filters, heading, meta, section } from "../parts.js";
import { opens } from "../route.js";

function candidate(one) {
  const steps = Object.entries(one.steps).map(([name, value]) => `${name} ${value > 0 ? "+" : ""}${value}`);
  const meter = h("span.meter", h("span", { style: { width: percent(one.chance) } }));
  return h(
    "a.card",
    { ...opens(one.id), "data-stop": one.id },
    meta(badge(one.outcome), h("span.kind", meter, `confidence ${percent(one.chance)}`), one.project, day(one.time)),
    h("p.said", one.excerpt),
    meta(one.cosine != null && `similarity ${one.cosine}`, `${percent(one.coverage)} of the terms`, steps.join(", ")),
  );
}

async function outcome({ q, project }) {
  if (!q?.trim()) return empty("Type what you would ask your agent", "Nothing is stored, and no agent is called.");
  const { context, results, explanation } = await call("recall", { query: q, project, explain: true });
  const { silence, terms, candidates } = explanation;
  const rules = results.filter((item) => item.kind === "principle");
  const reason = silence ? `No memory was looked for: ${silence}.` : "Nothing remembered is likely enough to help.";
  return [
    context ? section("What the agent would be given", h("pre", context)) : empty("Nothing would be added", reason),
    rules.length > 0 &&
      section(
        "Principles that bear on it",
        h(
          "div.list",
          rules.map((one) => card(one, one.text, badge(one.status))),
        ),
      ),
    candidates.length > 0 &&
      section(
        "Memories considered, and why",
        meta("Looked for:", ...terms.map((term) => h("code", term))),
        h("div.list", candidates.map(candidate)),
      ),
  ];
}

export default async function prompt(params) {
  const where = params.project ? "in this project" : "outside any project. Choose one above to try it there";
  return [
    heading("Try a prompt", `What soulgraph would add to a prompt in a new session ${where}.`),
    filters(
      h("input", { type: "search", name: "q", value: params.q, "aria-label": "Prompt", "data-first": true }),
      h("button.primary", "Try it"),
    ),
    await outcome(params),
  ];
}
