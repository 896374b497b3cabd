import { act, call, change } from "../api.js";
import { rateChart } from "../chart.js";
import { button, clip, count, day, h, toast } from "../dom.js";
import { badge, empty, heading, meta, paged, passage, quote, tabs } from "../parts.js";
import { add, remarks, standing, verdicts } from "../principle.js";
import { go, opens } from "../route.js";

const REVIEWED = 5; // proposals shown together
const TITLES = {
  review: "Review",
  live: "In force",
  guards: "Guards",
  retired: "Retired",
  corrections: "Corrections",
  routines: "Routines",
};
const NONE = {
  review: [
    "Nothing awaits your verdict",
    "What you keep telling your agent shows up here, with your own words as evidence.",
  ],
  live: ["No principle is in force", "Approve one under Review, or add a rule of your own."],
  guards: ["No guards yet", "A rule about commands, files or branches gets a proposed guard, which you can accept."],
  retired: ["Nothing is retired", "Rejected and superseded principles are kept here, with their history."],
  corrections: ["No corrections found", "When you put your agent right, it is counted here."],
  routines: ["No routines found", "A request of several steps that you make again and again shows up here."],
};

const title = ({ id, text }) => h("h2.said", h("a", opens(id), text));
const stop = (id) => ({ tabindex: -1, "data-stop": id });

function proposal(principle, guard, isFirst) {
  const said = principle.quote;
  // The focus moves on at once, so that the next key need not wait for the daemon.
  const onclick = ({ target, currentTarget: card }) =>
    target.matches("[data-key=a], [data-key=r]") && card.nextElementSibling?.focus();
  return h(
    "article.card.principle.proposal",
    { ...stop(principle.id), "data-first": isFirst, onclick },
    h(
      "div",
      title(principle),
      standing(principle, guard),
      remarks(principle),
      said && h("a.quote", opens(said.id), h("p.said", `“${passage(said, principle.text, 150)}”`)),
    ),
    h("div.actions", verdicts(principle, guard)),
  );
}

async function review(waiting, guardOf) {
  const keys = { a: "approve", e: "edit", r: "reject", j: "skip", u: "undo" };
  const hints = Object.entries(keys).map(([key, effect]) => h("span", h("kbd", key), effect));
  const draw = (page) => page.map((one) => proposal(one, guardOf.get(one.id), one === waiting[0]));
  const isGuess = ({ status, worded_by: author }) => status === "candidate" && author !== "model";
  const advice =
    waiting.slice(0, REVIEWED).every(isGuess) &&
    h("p.note", "These are only guesses from your own words. A model finds better rules: see “soulgraph learn”.");
  return [advice, h("div.meta.hints", "The best first.", hints), await paged(waiting, draw, REVIEWED)];
}

function listed(principles, guardOf, withForm) {
  const card = (principle, guard, rate) =>
    h(
      "article.card.principle",
      stop(principle.id),
      h(
        "div",
        title(principle),
        standing(principle, guard),
        remarks(principle),
        principle.status !== "mature" && h("p.note", principle.reason), // a mature one's only repeats its sessions
        withForm && [meta(badge(`guard ${guard.state}`, guard.state)), h("pre", guard.guard)],
        h("div.actions", verdicts(principle, guard)),
      ),
      rate.live_since && rateChart(rate),
    );
  return paged(principles, async (page) => {
    const rates = await call("rates", { ids: page.map(({ id }) => id) });
    return page.map((one) => card(one, guardOf.get(one.id), rates[one.id]));
  });
}

async function corrections(project) {
  const { categories } = await call("shadow", { project });
  const deny = ({ id }) => act("mark_correction", { id, is_correction: false }, "It no longer counts as a correction.");
  const row = ({ category, count: times, sessions, trend, example }) =>
    h(
      "article.card",
      stop(category),
      h("h2", category.replaceAll("_", " ")),
      meta(
        h("span.meter.wide", h("span", { style: { width: `${(100 * times) / categories[0].count}%` } })),
        `${count(times, "time")} in ${count(sessions, "session")}`,
        trend !== "unknown" && badge(trend),
      ),
      h(
        "div.row",
        quote({ ...example, kind: "episode", role: "user" }),
        button("Not a correction", () => deny(example), { look: "quiet" }),
      ),
    );
  return categories.length > 0 && h("div.list", categories.map(row));
}

/** The page may write no file, so it only names the command that saves a routine. */
async function routines(project) {
  const found = await call("routines", { project });
  const mark = (id, state) => change("mark_routine", { id, state });
  const dismiss = (id) => mark(id, "dismissed").then(() => toast("Dismissed.", { undo: () => mark(id, "offered") }));
  const card = ({ id, name, text, sessions, projects, last_asked: last, state }) =>
    h(
      state === "dismissed" ? "article.card.ended" : "article.card",
      stop(id),
      h(
        "div.row",
        h("h2.said", h("a", opens(id), `/${name}`)),
        state === "offered" && button("Dismiss", () => dismiss(id), { look: "quiet" }),
        state === "dismissed" && button("Offer again", () => mark(id, "offered"), { look: "quiet" }),
      ),
      meta(badge(state), `asked in ${count(sessions, "session")}, last on ${day(last)}`, projects.join(", ")),
      h("p.said", `“${clip(text, 600)}”`),
      state === "offered" && h("p.note", "To make it a slash command: ", h("code", `soulgraph routines save ${id}`)),
    );
  return found.length > 0 && h("div.list", found.map(card));
}

export default async function principles({ project, tab }) {
  const [all, waiting, guards] = await Promise.all(
    ["principles", "proposals", "guards"].map((op) => call(op, { project })),
  );
  const guardOf = new Map(guards.map((guard) => [guard.id, guard]));
  const shelves = {
    review: waiting,
    live: all.filter(({ status }) => status === "rule" || status === "mature"),
    guards: all.filter(({ id }) => guardOf.has(id)),
    retired: all.filter(({ status }) => status === "rejected" || status === "deprecated"),
  };
  const chosen = Object.hasOwn(TITLES, tab) ? tab : "review";
  const labels = Object.entries(TITLES).map(([name, words]) => [
    name,
    [words, shelves[name] && h("small", shelves[name].length)],
  ]);
  const contents = () => {
    if (!shelves[chosen]) return { corrections, routines }[chosen](project);
    if (!shelves[chosen].length) return null;
    return chosen === "review" ? review(waiting, guardOf) : listed(shelves[chosen], guardOf, chosen === "guards");
  };
  return [
    heading(
      "Principles",
      "What you should have to say only once.",
      button("Add a rule", () => add(({ id }) => go({ tab: "live", item: id }))),
    ),
    tabs(Object.fromEntries(labels), chosen),
    (await contents()) || empty(...NONE[chosen]),
  ];
}
