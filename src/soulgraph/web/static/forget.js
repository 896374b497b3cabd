// Forgetting: always a preview first.

import { call, changed } from "./api.js";
import { attempt, clip, count, dialog, h, toast } from "./dom.js";
import { CONCLUSIONS, fold, origin, section } from "./parts.js";
import { current, go } from "./route.js";

const NAMES = { episodes: "message", actions: "tool call", insights: "meditation" };

function total({ counts }) {
  const some = Object.entries(counts).filter(([, number]) => number);
  return some.map(([kinds, number]) => count(number, NAMES[kinds] ?? kinds.slice(0, -1))).join(", ");
}

/** The rules, decisions and the like that go, and then the messages, folded if there is anything before them. */
function preview({ items, partly, counts }) {
  const line = (item) => h("li", origin(item), h("p.said", clip(item.text, 160)));
  const list = (some) => h("ul.doomed", some.map(line));
  const concluded = items.filter(({ kind }) => CONCLUSIONS.includes(kind));
  const gone = concluded.filter(({ id }) => !partly.includes(id));
  const weakened = concluded.filter(({ id }) => partly.includes(id));
  const unlisted = CONCLUSIONS.reduce((sum, kind) => sum + (counts[`${kind}s`] ?? 0), 0) - concluded.length;
  const said = items.filter(({ kind }) => kind === "episode");
  const title = (said.length < counts.episodes ? `${said.length} of ` : "") + count(counts.episodes, "message");
  return h(
    "div.preview",
    gone.length > 0 && section("These go", list(gone)),
    weakened.length > 0 && section("These lose evidence, and go unless the rest supports them", list(weakened)),
    unlisted > 0 && h("p.note", `And ${unlisted} more like these.`),
    said.length > 0 && (concluded.length ? fold("messages", title, list(said)) : section(title, list(said))),
  );
}

/** `which` is one of {id}, {session}, {project} and {query}. */
export async function forget(which) {
  const plan = await call("forget", which);
  if (!total(plan) && !which.project) return toast("Nothing matches, so nothing would be forgotten.");
  const what = total(plan) || "the project";
  const body = [
    h("p", `This erases ${what} from the graph, the index and the backups. It cannot be undone.`),
    !plan.counts.episodes && h("p.note", "The conversations behind it stay."),
    preview(plan),
  ];
  const erase = async () => {
    const result = await call("forget", { ...which, confirm: true, wait: false, request: String(Math.random()) });
    const { view, params } = current();
    const isViewGone = view === "session" && (which.session || which.id === params.id);
    const changes = { item: null, around: null, ...(which.project && { project: null }) };
    go(changes, isViewGone ? "sessions" : undefined);
    changed();
    const forgot = `Forgot ${total(result) || "it"}.`;
    toast(`${forgot} Erasing it from the disk…`);
    // Not awaited, so that the dialog closes while the disk is cleared.
    attempt(async () => {
      const { edited } = await call("purge");
      toast(forgot + (edited.length ? ` You have edited ${edited.join(", ")}, which may still hold the words.` : ""));
    });
  };
  dialog("Forget for good?", body, [["Forget for good", erase, "danger"]]);
}
