// The person's own changes, each of which can be taken back.

import { call, undo } from "../api.js";
import { button, h, moment } from "../dom.js";
import { badge, empty, heading, meta, paged } from "../parts.js";
import { opens } from "../route.js";

const MOST = 200;

function row({ id, time, text, item, project, undone, can_undo: canUndo, obstacle }) {
  return h(
    undone ? "article.card.ended" : "article.card",
    { tabindex: -1, "data-stop": id },
    h(
      "div.row",
      h(
        "div",
        h("h2.said.plain", item && !undone ? h("a", opens(item), text) : text),
        meta(undone && badge("undone"), moment(time), project, !undone && obstacle),
      ),
      canUndo && button("Undo", () => undo(id)),
    ),
  );
}

export default async function steps({ project }) {
  const found = await call("steps", { project, limit: MOST });
  return [
    heading("Your changes", "What you changed here and on the command line, the latest first."),
    found.length
      ? await paged(found, (page) => page.map(row))
      : empty("You have changed nothing yet", "Each verdict, edit and mute is listed here, and can be undone."),
  ];
}
