// What a model changed each time it read the history, or recorded something during a turn.

import { call, change } from "../api.js";
import { button, clip, count, dialog, h, moment, toast } from "../dom.js";
import { badge, empty, fold, heading, meta, paged } from "../parts.js";
import { opens } from "../route.js";

const MOST = 100;
const READERS = { turn: "Your agent, during a turn", agent: "Your agent", backend: "The model back end" };
// By action, in the order shown: what one change is called, and several.
const ACTIONS = {
  add: ["new principle"],
  reword: ["principle reworded", "principles reworded"],
  merge: ["principle merged", "principles merged"],
  retire: ["retirement"],
  support: ["principle said again", "principles said again"],
  decision: ["decision"],
  fact: ["fact"],
  lesson: ["lesson"],
  rule: ["rule from a file", "rules from files"],
  correction: ["correction"],
  summary: ["session summary", "session summaries"],
};
const WITHOUT_ITEM = ["rule", "summary"]; // their target is nothing that the side panel can show

/** A reading's changes are deleted, and not kept as a step, so this asks first. */
function undo(id, what) {
  const note = h("p.note", "This cannot be redone. The conversation stays.");
  const run = async () => toast(`Took back ${count((await change("undo_reading", { id })).length, "change")}.`);
  dialog("Take this back?", [h("p.said", what), note], [["Take back", run, "danger"]]);
}

function row({ id, action, target, text, status, quotes }) {
  const words = clip(text || quotes[0] || action, 400);
  return h(
    "div.row",
    { tabindex: -1, "data-stop": id },
    h(
      "div",
      h("p.said", WITHOUT_ITEM.includes(action) ? words : h("a", opens(target), words), " ", badge(status)),
      quotes[0] && quotes[0] !== text && h("p.note", `“${clip(quotes[0], 200)}”`),
    ),
    button("Take back…", () => undo(id, words), { look: "quiet" }),
  );
}

function reading({ id, time, project, route, refused, changes }) {
  const byAction = Object.groupBy(changes, ({ action }) => action);
  const group = (action) =>
    fold(`${id} ${action}`, count(byAction[action].length, ...ACTIONS[action]), byAction[action].map(row));
  const everything = `The reading of ${moment(time)}, with ${count(changes.length, "change")}.`;
  return h(
    "article.card",
    { tabindex: -1, "data-stop": id },
    h(
      "div.row",
      meta(h("span.kind", READERS[route]), project, moment(time), refused > 0 && `${refused} refused by the checks`),
      button("Take back all…", () => undo(id, everything), { look: "quiet" }),
    ),
    Object.keys(ACTIONS)
      .filter((action) => byAction[action])
      .map(group),
    !changes.length && h("p.note", "Nothing was changed."),
  );
}

export default async function readings({ project }) {
  const found = (await call("reading_log", { project, limit: MOST })).reverse();
  return [
    heading("A model’s changes", "What “soulgraph learn” and your agent made of your conversations, the latest first."),
    found.length
      ? await paged(found, (page) => page.map(reading))
      : empty("No model has read your history", "Run “soulgraph learn” to find the rules, decisions and facts in it."),
  ];
}
