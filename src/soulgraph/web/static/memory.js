// The state, history and buttons of a decision, fact, lesson or message, shared by its card and the side panel.

import { act, call } from "./api.js";
import { button, clip, day, dialog, h } from "./dom.js";
import { badge } from "./parts.js";
import { opens } from "./route.js";

const MARKS = { mute: "muted", wrong: "marked wrong", useful: "useful" };
const JUDGED = { confirm: "Confirmed", close: "Closed", reopen: "Reopened", dismiss: "Not a decision" };

const isSilenced = ({ mark }) => mark === "mute" || mark === "wrong";

export const states = ({ invalid_at: until, replaced_by: successor, mark }) => [
  until && badge(`${successor ? "replaced" : "ended"} ${day(until)}`, "ended"),
  badge(MARKS[mark], mark),
];

/** What replaced it, what it replaced, and how it was worded before. */
export function lineage({ replaced_by: successor, replaces, earlier_words: earlier }) {
  const related = (words, { id, text }) => h("p.note", words, h("a", opens(id), clip(text, 160)));
  return [
    successor && related("Replaced by: ", successor),
    replaces.map((old) => related("Replaced: ", old)),
    earlier.toReversed().map(({ text, until }) => h("p.note", `Worded until ${day(until)}: “${clip(text, 300)}”`)),
  ];
}

async function reword(id) {
  const { item } = await call("show", { id, turns: 0 });
  if (item.not_editable) throw new Error(item.not_editable);
  const words = h("textarea.line", { rows: 5, autofocus: true }, item.text);
  const save = async () => {
    const text = words.value.trim();
    if (!text) throw new Error("It needs some words. To keep it from your agent, mute it.");
    return text === item.text || act("edit_memory", { id, text }, "Saved.");
  };
  const note = h("p.note", "Your agent gets the new words. The old ones stay in its history.");
  dialog("Correct the words", [h("label", "Wording", words), note], [["Save", save, "primary"]]);
}

export const editButton = ({ id }, look) => button("Edit", () => reword(id), { look, key: "e" });

export function muteButton(item, look) {
  const mark = (verdict, message) => () => act("mark", { id: item.id, verdict }, message);
  return isSilenced(item)
    ? button("Unmute", mark("clear", "Your agent may be given it again."), { look, key: "m" })
    : button("Mute", mark("mute", "It will not be given to your agent."), { look, key: "m" });
}

export function decisionButtons(decision, look) {
  const { id, text, invalid_at: until } = decision;
  const judge = (label, verdict) =>
    button(label, () => act("judge_decision", { id, verdict }, `${JUDGED[verdict]}: ${clip(text, 60)}`), { look });
  return [
    !until && decision.status !== "confirmed" && judge("Confirm", "confirm"),
    editButton(decision, look),
    until ? judge("Reopen", "reopen") : judge("Close", "close"),
    judge("Not a decision", "dismiss"),
  ];
}
