import { call } from "../api.js";
import { h } from "../dom.js";
import { empty, heading, pager, sessionCard } from "../parts.js";

export default async function sessions({ project, page }) {
  const found = await call("sessions", { project, page });
  return [
    heading("Sessions", "Your conversations, the latest first."),
    found.sessions.length
      ? [h("div.list", found.sessions.map(sessionCard)), pager(found, "Newer", "Older")]
      : empty("No sessions", "Saved memories and documents are found by Search."),
  ];
}
