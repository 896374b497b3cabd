// Keeps the page in step with its address, and with the memory.
//
// A view is an async function of the route's parameters. It returns its elements, or else
// {element, select(id), refresh(), close()} if it keeps state of its own.

import { call } from "./api.js";
import { attempt, fill, h } from "./dom.js";
import { details, failure } from "./inspector.js";
import { focusedStop, showKeys, stops } from "./keys.js";
import { empty, welcome } from "./parts.js";
import { current, go, href } from "./route.js";
import decisions from "./views/decisions.js";
import graph from "./views/graph.js";
import principles from "./views/principles.js";
import prompt from "./views/prompt.js";
import reflections from "./views/reflections.js";
import search from "./views/search.js";
import status from "./views/status.js";

const VIEWS = new Map([
  ["graph", ["Graph", graph]],
  ["search", ["Search", search]],
  ["prompt", ["Try a prompt", prompt]],
  ["principles", ["Principles", principles]],
  ["decisions", ["Decisions", decisions]],
  ["reflections", ["Reflections", reflections]],
  ["status", ["Status", status]],
]);
const EMPTY_POLL_MS = 3000;

const [main, aside, nav, chooser] = ["main", "aside", ".top nav", "#project"].map((one) => document.querySelector(one));
// place: the current view and its parameters, as JSON. item: the id shown in the side panel. live: the current view,
// if it keeps state. opener: the element that had the focus before the panel opened. poll: the timer of `survey`.
let [place, item, live, isEmpty, opener, poll] = [];
let [viewTurn, itemTurn] = [0, 0]; // request counters: a response is dropped if a newer request has started

/** Loads the list of projects. While the memory is empty, it polls until something is stored. */
async function survey() {
  const [projects, { episodes, principles: rules }] = await Promise.all([call("projects"), call("status")]);
  isEmpty = !episodes && !rules;
  const twice = (name) => projects.filter((one) => one.name === name).length > 1;
  const option = ({ id, name, paths }) =>
    h("option", { value: id }, twice(name) ? `${name} (${paths[0] ?? id})` : name);
  fill(chooser, h("option", { value: "" }, "All projects"), projects.map(option));
  clearTimeout(poll);
  if (isEmpty) poll = setTimeout(() => attempt(() => survey().then(() => isEmpty || update(true))), EMPTY_POLL_MS);
}

async function drawView(name, params, isSamePlace) {
  const turn = ++viewTurn;
  const [title, view] = VIEWS.get(name) ?? VIEWS.get("graph");
  const [scroll, stop, field] = [main.scrollTop, focusedStop(), document.activeElement.name];
  document.title = `${title} · soulgraph`;
  main.ariaBusy = "true";
  let drawn;
  try {
    if (isEmpty && view !== status) drawn = welcome();
    else drawn = isSamePlace && live ? await live.refresh().then(() => live) : await view(params);
  } catch (error) {
    drawn = empty("That did not work", error.message);
  }
  if (turn !== viewTurn) return drawn !== live && drawn.close?.();
  main.ariaBusy = null;
  if (drawn === live) return;
  live?.close();
  live = drawn.element && drawn;
  fill(main, live?.element ?? h("div.page", drawn));
  live?.select(item);
  main.scrollTop = isSamePlace ? scroll : 0;
  if (isSamePlace && stop >= 0) (stops()[stop] ?? stops().at(-1))?.focus();
  else if (!isSamePlace && !item) {
    const same = field && main.querySelector(`[name="${CSS.escape(field)}"]`);
    (same || main.querySelector("[data-first]") || main).focus({ preventScroll: true });
  }
}

async function drawItem(isNew) {
  const turn = ++itemTurn;
  const contents = item ? await details(item).catch(failure) : [];
  if (turn !== itemTurn) return;
  const hadFocus = aside.contains(document.activeElement);
  if (aside.hidden) opener = document.activeElement;
  fill(aside, contents).hidden = !item;
  if (isNew) aside.scrollTop = 0;
  if (item && (hadFocus || (isNew && !live))) aside.focus();
  else if (!item && hadFocus) opener?.focus();
}

/** Redraws what the address has changed or, if `isStale`, everything. */
function update(isStale) {
  const { view, params: all } = current();
  const { item: wanted, ...params } = all;
  const [wasAt, wasOn] = [place, item];
  [place, item] = [JSON.stringify([view, params]), wanted];
  chooser.value = params.project ?? "";
  if (place !== wasAt) {
    const link = ([name, [title]]) => h("a", { href: href({}, name), "aria-current": name === view && "page" }, title);
    fill(nav, [...VIEWS].map(link));
  }
  if (isStale || place !== wasAt) drawView(view, params, place === wasAt);
  if (isStale || item !== wasOn || place !== wasAt) drawItem(item !== wasOn);
  if (item !== wasOn) live?.select(item);
}

function switchTheme() {
  const root = document.documentElement;
  const isDark = root.dataset.theme
    ? root.dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.theme = root.dataset.theme = isDark ? "light" : "dark";
  dispatchEvent(new Event("themechange"));
}

if (localStorage.theme) document.documentElement.dataset.theme = localStorage.theme;
matchMedia("(prefers-color-scheme: dark)").onchange = () => dispatchEvent(new Event("themechange"));
document.getElementById("theme").onclick = switchTheme;
document.getElementById("keys").onclick = showKeys;
chooser.onchange = () => go({ project: chooser.value, item: null, around: null });
await attempt(survey);
addEventListener("hashchange", () => update(false));
addEventListener("memorychange", () => attempt(survey).then(() => update(true)));
update(false);
