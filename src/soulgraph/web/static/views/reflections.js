import { act, call, change } from "../api.js";
import { button, count, day, h, localDay, toast } from "../dom.js";
import { badge, empty, heading, origin, paged, prose, tabs } from "../parts.js";
import { go, href } from "../route.js";

const AUTHORS = { local: "quoted, without a model", model: "written by a model", agent: "written by your agent" };
const MOST = 200;

function note(item, title, ...actions) {
  return h(
    "article.card",
    { tabindex: -1, "data-stop": item.id },
    origin({ ...item, time: null }, title, AUTHORS[item.by], item.status && badge(item.status)),
    prose(item.text, item.citations),
    h(
      "div.actions",
      actions,
      h("a.button", { href: href({ around: item.id, item: item.id }, "graph") }, "Show in graph"),
    ),
  );
}

const meditation = (item) => note(item, localDay(item.day));

function seed(item) {
  const judge = (label, verdict, done, look) =>
    button(label, () => act("judge_seed", { id: item.id, verdict }, done), { look });
  const keep = item.status !== "kept" && judge("Keep", "keep", "The seed is kept.", "primary");
  return note(item, day(item.time), keep, judge("Drop", "drop", "The seed is dropped."));
}

async function meditate() {
  if (!(await change("meditate"))) return toast("Nothing was said today or yesterday.");
  go({ tab: null });
  toast("The meditation is written.");
}

async function daydream() {
  const { length } = await change("daydream");
  if (length) go({ tab: "seeds" });
  toast(length ? `Found ${count(length, "new seed")}.` : "No new connection was found this time.");
}

export default async function reflections({ tab, project }) {
  const [insights, seeds, projects] = await Promise.all([
    call("meditations", { limit: MOST }),
    call("seeds", { limit: MOST }),
    call("projects"),
  ]);
  const name = projects.find(({ id }) => id === project)?.name;
  const here = (item) => item.status !== "dropped" && (!name || !item.project || item.project === name);
  const [rows, draw, ...none] =
    tab === "seeds"
      ? [
          seeds.filter(here),
          seed,
          "No seeds yet",
          "A daydream joins lessons from different projects, once a model has read your history.",
        ]
      : [
          insights.filter(here),
          meditation,
          "No meditations yet",
          "Each night, soulgraph looks back on the day’s sessions.",
        ];
  return [
    heading(
      "Reflections",
      "Meditations look back on a day. Seeds join memories that never met.",
      h("div.actions", button("Meditate now", meditate), button("Daydream now", daydream)),
    ),
    tabs({ meditations: "Meditations", seeds: "Seeds" }, tab === "seeds" ? tab : "meditations"),
    rows.length ? await paged(rows, (page) => page.map(draw)) : empty(...none),
  ];
}
