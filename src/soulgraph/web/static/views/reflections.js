import { call, change } from "../api.js";
import { button, day, h, toast } from "../dom.js";
import { badge, empty, heading, origin, paged, prose, tabs } from "../parts.js";
import { go, href } from "../route.js";

const AUTHORS = { local: "quoted, without a model", model: "written by a model", agent: "written by your agent" };
const MOST = 200;

function note(item, title, ...actions) {
  return h(
    "article.card",
    { tabindex: -1, "data-stop": true },
    origin({ ...item, time: null }, title, AUTHORS[item.by], item.status && badge(item.status)),
    prose(item.text, item.citations),
    h(
      "div.actions",
      actions,
      h("a.button", { href: href({ around: item.id, item: item.id }, "graph") }, "Show in graph"),
    ),
  );
}

const meditation = (item) => note(item, day(`${item.day}T12:00`));

function seed(item) {
  const judge = (label, verdict, look) => button(label, () => change("judge_seed", { id: item.id, verdict }), { look });
  return note(item, day(item.time), item.status !== "kept" && judge("Keep", "keep", "primary"), judge("Drop", "drop"));
}

async function meditate() {
  if (await change("meditate")) go({ tab: null });
  else toast("Nothing was said today or yesterday.");
}

async function daydream() {
  if ((await change("daydream")).length) go({ tab: "seeds" });
  else toast("No new connection was found this time.");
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
