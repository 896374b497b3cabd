// Keeps the page in step with its address, and with the memory.

import { call } from "./api.js";
import { attempt, fill, h } from "./dom.js";
import { follow } from "./follow.js";
import { details, failure } from "./inspector.js";
import { showKeys } from "./keys.js";
import { find } from "./menu.js";
import { empty, welcome } from "./parts.js";
import { redraw } from "./place.js";
import { current, go } from "./route.js";

const [main, aside, nav, chooser] = ["main", "aside", ".top nav", "#project"].map((one) => document.querySelector(one));
// place: the view and parameters in the address, as JSON. drawnPlace: those on the screen. item and drawnItem: the same
// for the id in the side panel. live: the view on the screen, if it keeps state. opener: the element that had the
// focus before the panel opened. isBehind: a view could not be loaded, and is tried again.
let [place, drawnPlace, item, drawnItem, live, isEmpty, opener, isBehind] = [];
let [viewTurn, itemTurn] = [0, 0]; // request counters: a response is dropped if a newer request has started

/** Loads the list of projects, and finds out whether anything is stored. */
async function survey() {
  const [projects, { episodes, principles }] = await Promise.all([call("projects"), call("status")]);
  isEmpty = !episodes && !principles;
  const twice = (name) => projects.filter((one) => one.name === name).length > 1;
  const option = ({ id, name, paths }) =>
    h("option", { value: id }, twice(name) ? `${name} (${paths[0] ?? id})` : name);
  redraw(chooser, h("option", { value: "" }, "All projects"), projects.map(option));
}

/** Resolves once no dialog is open. A dialog gives the focus back to its button, which must still be there. */
function dialogClosed() {
  const open = document.querySelector("dialog[open]");
  return open && new Promise((done) => open.addEventListener("close", done)).then(dialogClosed);
}

async function drawView({ name, title, draw, beside }, params) {
  const [turn, isSamePlace] = [++viewTurn, place === drawnPlace];
  document.title = `${title} · soulgraph`;
  if (!isSamePlace) main.ariaBusy = "true";
  let drawn;
  try {
    isBehind = false;
    if (isEmpty && name !== "status") drawn = welcome();
    else drawn = isSamePlace && live ? await live.refresh().then(() => live) : await draw(params);
  } catch (error) {
    isBehind = error.isPassing;
    drawn = isBehind && isSamePlace ? null : empty("That did not work", error.message);
  }
  if (isSamePlace) await dialogClosed();
  if (turn !== viewTurn) return drawn !== live && drawn?.close?.();
  main.ariaBusy = null;
  if (!drawn || drawn === live) return;
  live?.close();
  live = drawn.element && drawn;
  const contents = live?.element ?? h("div.page", beside, drawn);
  if (isSamePlace) redraw(main, contents);
  else arrive(contents);
  live?.select(item);
}

/** Shows a new place from its top, or from the element that it marks as `data-first`. */
function arrive(contents) {
  const field = document.activeElement.name;
  drawnPlace = place;
  fill(main, contents).scrollTop = 0;
  const first = main.querySelector("[data-first]");
  if (first?.matches(".linked")) first.scrollIntoView({ block: "start" });
  const same = field && main.querySelector(`[name="${CSS.escape(field)}"]`);
  if (!item) (same || first || main).focus({ preventScroll: true });
}

async function drawItem() {
  const turn = ++itemTurn;
  const contents = item ? await details(item).catch(failure) : [];
  if (item === drawnItem) await dialogClosed();
  if (turn !== itemTurn) return;
  if (item === drawnItem) return redraw(aside, contents);
  drawnItem = item;
  const hadFocus = aside.contains(document.activeElement);
  if (aside.hidden) opener = document.activeElement;
  fill(aside, contents).hidden = !item;
  aside.scrollTop = 0;
  if (item && (hadFocus || !live)) aside.focus();
  else if (!item && hadFocus) successor(opener).focus({ preventScroll: true });
}

/** Returns an element of the view or, if the view was redrawn since, the card that it was in. */
function successor(element) {
  const id = element.closest("[data-stop]")?.dataset.stop;
  return element.isConnected ? element : (main.querySelector(`[data-stop="${CSS.escape(id)}"]`) ?? main);
}

/** Redraws what the address has changed or, if `isStale`, everything. */
function update(isStale) {
  const { view: name, params: all } = current();
  const { item: wanted, ...params } = all;
  const [view, wasAt, wasOn] = [find(name), place, item];
  [place, item] = [JSON.stringify([name, params]), wanted];
  if (chooser.value !== (params.project ?? "")) chooser.value = params.project ?? "";
  if (place !== wasAt) fill(nav, view.menu);
  if (item !== wasOn) live?.select(item);
  const isMoved = isStale || place !== wasAt;
  return Promise.all([isMoved && drawView(view, params), (isMoved || item !== wasOn) && drawItem()]);
}

const refresh = () => survey().then(() => update(true));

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
chooser.onchange = () => {
  if (current().view === "session") go({ project: chooser.value }, "sessions");
  else go({ project: chooser.value, item: null, around: null, page: null });
};
addEventListener("hashchange", () => update(false));
addEventListener("memorychange", () => attempt(refresh));
// Status also shows what is outside the graph, such as the hooks and the index.
follow((hasChanged) => (hasChanged || isBehind || current().view === "status") && refresh());
