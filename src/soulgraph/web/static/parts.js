// Pieces that several views share.

import { button, clip, count, day, fill, h, moment } from "./dom.js";
import { go, href, opens } from "./route.js";

export const GROUPS = {
  soul: "Principles",
  reflection: "Patterns and insights",
  topic_lab: "Seeds",
  raw: "Conversations and decisions",
};
export const CONCLUSIONS = ["principle", "decision", "fact", "lesson", "insight", "seed"];
const SPEAKERS = { user: "You", assistant: "Agent", system: "Document or program" };
const PAGE = 25;

export const kindOf = (item) => (item.kind === "episode" ? (SPEAKERS[item.role] ?? "Message") : item.kind);
export const dot = (group) => h("span.dot", { "data-group": group });
export const badge = (text, tone = text) => text && h("span.badge", { "data-tone": tone }, text);

export function meta(...facts) {
  return h(
    "div.meta",
    facts.filter(Boolean).map((fact) => (fact instanceof Node ? fact : h("span", fact))),
  );
}

export function origin(item, ...more) {
  return meta(h("span.kind", dot(item.group), kindOf(item)), item.project, item.time && day(item.time), ...more);
}

/** A remembered item, which opens its details. */
export function card(item, text = item.text, ...more) {
  const body = [origin(item, ...more), h("p.said", text)];
  if (item.kind === "fact" && !item.evidence.length) return h("div.card", body); // a bare edge, which has no details
  return h("a.card", { ...opens(item.id), "data-stop": item.id }, body);
}

/** A link that opens a session, given its id or that of a message in it. */
export const sessionHref = (id) => href({ id }, "session");

export function sessionCard({ id, title, project, time, messages }) {
  const about = meta(h("span.kind", moment(time)), project, count(messages, "message"));
  return h("a.card", { href: sessionHref(id), "data-stop": id }, about, h("p.said", title));
}

/** Clips a message to `length`, from the sentence that shows most of the words that a model quoted, or of `about`. */
export function passage({ text, words: quoted }, about, length) {
  const words = [...new Set((quoted ?? about).toLowerCase().match(/[\p{L}\p{N}]{3,}/gu))];
  const starts = [
    0,
    ...[...text.slice(0, 20000).matchAll(/[.!?:]\s+|\n+|。/g)].map((end) => end.index + end[0].length),
  ];
  const score = (start) =>
    words.filter((word) =>
      text
        .slice(start, start + length)
        .toLowerCase()
        .includes(word),
    ).length;
  const best = starts.reduce((a, b) => (score(b) > score(a) ? b : a));
  return (best ? "… " : "") + clip(text.slice(best), length);
}

export function quote(item, { about = "", length = 220 } = {}) {
  const source = meta(kindOf(item), item.project, day(item.time));
  return h("a.quote", opens(item.id), h("p.said", passage(item, about, length)), source);
}

/** Text in which each [1a2b3c4d] links to its source. "- " starts a bullet; a final ":" marks a short heading. */
export function prose(text, citations) {
  const numbers = Object.keys(citations).sort((a, b) => text.indexOf(a) - text.indexOf(b));
  const cite = (key) => h("a.cite", { ...opens(citations[key]), title: "Show the source" }, numbers.indexOf(key) + 1);
  const linked = (line) =>
    line.split(/\[([0-9a-f]{8})\]/).map((part, n) => (n % 2 ? (citations[part] ? cite(part) : `[${part}]`) : part));
  const block = (line) => {
    if (line.startsWith("- ")) return h("p.bullet", linked(line.slice(2)));
    return line.endsWith(":") && line.length < 120 ? h("h4", line.slice(0, -1)) : h("p", linked(line));
  };
  return h("div.prose", text.split("\n").filter(Boolean).map(block));
}

export const heading = (title, note, ...tools) => h("div.heading", h("div", h("h1", title), h("p", note)), tools);
export const tile = (number, one, many = `${one}s`) => [
  h("b", number.toLocaleString()),
  h("span", number === 1 ? one : many),
];
export const section = (title, ...body) => h("section", h("h3", title), body);
/** Content that starts folded. `key` is unique on the page, and keeps it open through a redraw. */
export const fold = (key, summary, ...body) => h("details", { "data-fold": key }, h("summary", summary), body);
export const empty = (title, ...body) =>
  h(
    "div.empty",
    h("h2", title),
    body.map((one) => h("p", one)),
  );

export function tabs(labels, chosen) {
  const tab = ([name, label]) =>
    h("a", { href: href({ tab: name, item: null }), "aria-current": name === chosen && "page" }, label);
  return h("nav.tabs", { "aria-label": "Sections" }, Object.entries(labels).map(tab));
}

export function select(name, label, options, chosen) {
  const option = ([value, text]) => h("option", { value, selected: value === chosen }, text);
  return h("select", { name, "aria-label": label }, Object.entries(options).map(option));
}

/** A form whose fields become the route's parameters. */
export function filters(...fields) {
  const form = h("form.filters", fields);
  form.onsubmit = (event) => {
    event.preventDefault();
    go({ ...Object.fromEntries(new FormData(form)), item: null });
  };
  form.onchange = ({ target }) => target.matches("select") && form.requestSubmit();
  return form;
}

let expanded = {}; // the view whose list was last made longer, and to how many rows

/** A long list, a page at a time. `draw` turns a page of rows into elements. A redraw keeps the list's length. */
export async function paged(rows, draw, size = PAGE) {
  const [list, rest, place] = [h("div.list"), h("div.actions"), href({ item: null })];
  let shown = 0;
  const extend = async () => {
    while (shown < Math.min(rows.length, expanded.place === place ? expanded.rows : size)) {
      list.append(...(await draw(rows.slice(shown, shown + size))));
      shown += size;
    }
    fill(rest, shown < rows.length && button(`Show more (${rows.length - shown} left)`, more));
  };
  const more = async () => {
    const first = shown;
    expanded = { place, rows: shown + size };
    await extend();
    list.children[first].focus({ preventScroll: true });
  };
  await extend();
  return [list, rest];
}

/** Links to the pages before and after, for a list that the daemon cuts into pages. */
export function pager({ page, pages }, before, after) {
  const link = (label, to) => h("a.button", { href: to >= 1 && to <= pages && href({ page: to, item: null }) }, label);
  const position = h("span.note", `Page ${page} of ${pages}`);
  return (
    pages > 1 && h("nav.pager", { "aria-label": "Pages" }, link(before, page - 1), position, link(after, page + 1))
  );
}

/** What any view shows while nothing is stored. */
export function welcome() {
  const step = (command, text) => h("li", h("code", command), h("span", text));
  return h(
    "div.empty",
    h("img", { src: "logo.svg", alt: "", width: 56, height: 56 }),
    h("h2", "Nothing is remembered yet"),
    h("p", "Your conversations, and the principles and decisions in them, will show up here."),
    h(
      "ul.steps",
      step("soulgraph init", "Connect your coding agent, and import its history"),
      step("soulgraph import PATH", "Add transcripts, chat exports or notes"),
      step("soulgraph ui --demo", "Look around an invented history first"),
    ),
  );
}
