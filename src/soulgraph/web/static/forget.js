// Forgetting: always a preview first.

import { call, changed } from "./api.js";
import { clip, count, dialog, h, toast } from "./dom.js";
import { origin } from "./parts.js";
import { go } from "./route.js";

function total({ counts }) {
  const some = Object.entries(counts).filter(([, number]) => number);
  return some.map(([kinds, number]) => count(number, kinds.slice(0, -1))).join(", ");
}

/** `which` is one of {id}, {session}, {project} and {query}. */
export async function forget(which) {
  const plan = await call("forget", which);
  if (!total(plan) && !which.project) return toast("Nothing matches, so nothing would be forgotten.");
  const body = [
    h(
      "p",
      `This erases ${total(plan) || "the project"} from the graph, the index and the backups. It cannot be undone.`,
    ),
    !plan.counts.episodes && h("p.note", "The conversations behind it stay."),
    h(
      "ul.doomed",
      plan.items.map((item) => h("li", origin(item), h("p.said", clip(item.text, 160)))),
    ),
  ];
  const erase = async () => {
    const result = await call("forget", { ...which, confirm: true, request: String(Math.random()) });
    const { edited } = await call("purge");
    go({ item: null, around: null, ...(which.project && { project: null }) });
    changed();
    const left = edited.length ? ` You have edited ${edited.join(", ")}, which may still hold the words.` : "";
    toast(`Forgot ${total(result) || "it"}.${left}`);
  };
  dialog("Forget for good?", body, (close) => [["Forget for good", () => erase().then(close), "danger"]]);
}
