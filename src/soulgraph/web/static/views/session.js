// One session, a page at a time. `id` is the session's, or that of the message to open it at.

import { call } from "../api.js";
import { button, count, h, moment } from "../dom.js";
import { forget } from "../forget.js";
import { badge, fold, kindOf, meta, pager, section, sessionCard } from "../parts.js";
import { opens } from "../route.js";

const PLAIN = ["prompt", "reply"]; // the values of `via` that need no badge

/** An agent's Markdown with its code, bold text and headings set off. Everything else stays as it was written. */
function styled(text) {
  const marks = /^```.*\n([^]*?)\n```$\n?|`([^`\n]+)`|\*\*(.+?)\*\*|^#{1,4} (.+)/gm;
  const looks = [(plain) => plain, (block) => h("pre", block), (code) => h("code", code), bold, bold];
  return text.split(marks).map((part, n) => part && looks[n % looks.length](part));
}

const bold = (text) => h("b", styled(text));

function toolCalls({ id, calls }) {
  const tools = Object.entries(Object.groupBy(calls, ({ tool }) => tool));
  const failed = calls.filter(({ outcome }) => outcome === "failed").length;
  const names = tools.map(([tool, all]) => (all.length > 1 ? `${tool} ×${all.length}` : tool)).join(", ");
  const line = ({ tool, what, outcome, error }) =>
    h(
      "li",
      meta(h("span.kind", tool), !["ok", "unknown"].includes(outcome) && badge(outcome, "wrong")),
      h("div", h("code", what), error && h("pre", error)),
    );
  const summary = `Then ${count(calls.length, "tool call")}: ${names}${failed ? ` (${failed} failed)` : ""}`;
  return fold(`calls of ${id}`, summary, h("ul.calls", calls.map(line)));
}

function turn(message, isLinked) {
  const { id, role, time, via } = message;
  return h(
    isLinked ? "article.turn.linked" : "article.turn",
    { tabindex: -1, "data-stop": id, "data-role": role, "data-first": isLinked },
    meta(
      h("span.kind", kindOf(message)),
      h("a", { ...opens(id), title: "Details" }, moment(time)),
      !PLAIN.includes(via) && badge(via),
      message.abandoned && badge("rewound"),
    ),
    h("div.said.whole", role === "assistant" ? styled(message.text) : message.text),
    message.is_cut && h("p.note", h("a", opens(id), "Read the whole message")),
    message.calls.length > 0 && toolCalls(message),
  );
}

export default async function session({ id, page }) {
  const found = await call("read_session", { id, page });
  const { session: about, turns, threads } = found;
  const erase = () => forget({ session: about.session, beside: about.id });
  return [
    h(
      "div.heading",
      h(
        "div",
        h("h1.said.title", about.title),
        meta(
          about.is_subagent && badge("sub-agent"),
          about.project,
          moment(about.time),
          count(about.messages, "message"),
        ),
      ),
      about.session && button("Forget session…", erase),
    ),
    pager(found, "Earlier", "Later"),
    h(
      "div.list",
      turns.map((one) => turn(one, one.id === id)),
    ),
    pager(found, "Earlier", "Later"),
    threads.length > 0 &&
      section(about.is_subagent ? "Started from" : "Sub-agents started on this page", threads.map(sessionCard)),
  ];
}
