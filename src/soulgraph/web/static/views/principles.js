import { call } from "../api.js";
import { rateChart } from "../chart.js";
import { button, count, h } from "../dom.js";
import { badge, empty, heading, meta, paged, quote, tabs } from "../parts.js";
import { edit, remarks, standing, verdicts } from "../principle.js";
import { opens } from "../route.js";

const NONE = {
  review: [
    "Nothing awaits your verdict",
    "What you keep telling your agent shows up here, with your own words as evidence.",
  ],
  live: ["No principle is in force", "Approve one under Review, or add a rule of your own."],
  guards: ["No guards yet", "A rule about commands, files or branches gets a proposed guard, which you can accept."],
  retired: ["Nothing is retired", "Rejected and superseded principles are kept here, with their history."],
};

function principleCard(principle, guard, rate, withForm) {
  return h(
    "article.card.principle",
    { tabindex: -1, "data-stop": true },
    h(
      "div",
      h("h2.said", h("a", opens(principle.id), principle.text)),
      standing(principle, guard),
      remarks(principle),
      principle.quotes?.map((one) => quote(one, { about: principle.text })) ?? h("p.note", principle.reason),
      withForm && [meta(badge(`guard ${guard.state}`, guard.state)), h("pre", guard.guard)],
      h("div.actions", verdicts(principle, guard)),
    ),
    rate.live_since && rateChart(rate),
  );
}

async function corrections(project) {
  const { categories } = await call("shadow", { project });
  if (!categories.length) return empty("No corrections found", "When you put your agent right, it is counted here.");
  const row = ({ category, count: times, sessions, trend, example }) =>
    h(
      "article.card",
      { tabindex: -1, "data-stop": true },
      h("h2", category.replaceAll("_", " ")),
      meta(
        h("span.meter.wide", h("span", { style: { width: `${(100 * times) / categories[0].count}%` } })),
        `${count(times, "time")} in ${count(sessions, "session")}`,
        trend !== "unknown" && badge(trend),
      ),
      quote({ ...example, kind: "episode", role: "user" }),
    );
  return h("div.list", categories.map(row));
}

export default async function principles({ project, tab }) {
  const [all, review, guards] = await Promise.all(
    ["principles", "proposals", "guards"].map((op) => call(op, { project })),
  );
  const guardOf = new Map(guards.map((guard) => [guard.id, guard]));
  const shelves = {
    review,
    live: all.filter(({ status }) => status === "rule" || status === "mature"),
    guards: all.filter(({ id }) => guardOf.has(id)),
    retired: all.filter(({ status }) => status === "rejected" || status === "deprecated"),
  };
  const titles = {
    review: "Review",
    live: "In force",
    guards: "Guards",
    retired: "Retired",
    corrections: "Corrections",
  };
  const chosen = Object.hasOwn(titles, tab) ? tab : "review";
  const labels = Object.entries(titles).map(([name, title]) => [
    name,
    [title, shelves[name] && h("small", shelves[name].length)],
  ]);
  const draw = async (page) => {
    const rates = await call("rates", { ids: page.map(({ id }) => id) });
    return page.map((one) => principleCard(one, guardOf.get(one.id), rates[one.id], chosen === "guards"));
  };
  const shelf = shelves[chosen];
  return [
    heading(
      "Principles",
      "What you should have to say only once.",
      button("Add a rule", () => edit()),
    ),
    tabs(Object.fromEntries(labels), chosen),
    shelf ? (shelf.length ? await paged(shelf, draw) : empty(...NONE[chosen])) : await corrections(project),
  ];
}
