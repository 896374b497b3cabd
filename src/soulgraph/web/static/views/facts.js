import { act, call } from "../api.js";
import { button, clip, dialog, h } from "../dom.js";
import { editButton, lineage, muteButton, states } from "../memory.js";
import { empty, heading, origin, paged, tabs } from "../parts.js";
import { go, opens } from "../route.js";

// By tab: its title, and what it says when it is empty.
const TABS = {
  fact: ["Facts", "No facts yet", "Say “remember that…” to your agent, or have “soulgraph learn” read your history."],
  lesson: ["Lessons", "No lessons yet", "A lesson joins a failure to its fix. “soulgraph learn” finds them."],
  muted: ["Muted", "Nothing is muted", "What you mute stays in your memory, but is not given to your agent."],
};

function card(item) {
  return h(
    item.invalid_at ? "article.card.ended" : "article.card",
    { tabindex: -1, "data-stop": item.id },
    h(
      "div.row",
      origin(item, ...states(item)),
      h(
        "div.actions",
        !item.not_editable && item.kind !== "principle" && editButton(item, "quiet"),
        muteButton(item, "quiet"),
      ),
    ),
    h("h2.said.plain", h("a", opens(item.id), clip(item.text, 600))),
    lineage(item),
  );
}

function remember(project) {
  const words = h("textarea.line", { rows: 4, autofocus: true });
  const save = async () => {
    if (!words.value.trim()) throw new Error("Type what is to be remembered.");
    go({ item: (await act("remember", { text: words.value, project }, "It is remembered.")).id });
  };
  const note = `Your agent gets it when the subject comes up, in ${project ? "this project" : "any project"}.`;
  dialog("Remember something", [h("label", "Wording", words), h("p.note", note)], [["Save", save, "primary"]]);
}

export default async function facts({ project, tab }) {
  const [known, muted] = await Promise.all([call("knowledge", { project, history: true }), call("muted", { project })]);
  const shelves = { fact: [], lesson: [], ...Object.groupBy(known, ({ kind }) => kind), muted };
  const chosen = Object.hasOwn(TABS, tab) ? tab : "fact";
  const labels = Object.entries(TABS).map(([name, [title]]) => [name, [title, h("small", shelves[name].length)]]);
  return [
    heading(
      "Facts and lessons",
      "What holds in your projects, what fixed a failure, and what each replaced.",
      button("Remember something", () => remember(project)),
    ),
    tabs(Object.fromEntries(labels), chosen),
    shelves[chosen].length ? await paged(shelves[chosen], (page) => page.map(card)) : empty(...TABS[chosen].slice(1)),
  ];
}
