// The views, and the menu that leads to them.
//
// A view is an async function of the route's parameters. It returns its elements, or else
// {element, select(id), refresh(), close()} if it keeps state of its own.

import { h } from "./dom.js";
import { href } from "./route.js";
import decisions from "./views/decisions.js";
import facts from "./views/facts.js";
import graph from "./views/graph.js";
import principles from "./views/principles.js";
import prompt from "./views/prompt.js";
import readings from "./views/readings.js";
import reflections from "./views/reflections.js";
import search from "./views/search.js";
import session from "./views/session.js";
import sessions from "./views/sessions.js";
import status from "./views/status.js";
import steps from "./views/steps.js";
import week from "./views/week.js";

// Each entry of the menu, with its views as [route, title, function]. The entry opens the first.
const MENU = {
  Week: [["week", "Week", week]],
  Principles: [["principles", "Principles", principles]],
  Knowledge: [
    ["decisions", "Decisions", decisions],
    ["facts", "Facts and lessons", facts],
    ["reflections", "Reflections", reflections],
  ],
  Sessions: [
    ["sessions", "Sessions", sessions],
    ["session", null, session], // reached by links only
  ],
  Graph: [["graph", "Graph", graph]],
  Search: [
    ["search", "Search", search],
    ["prompt", "Try a prompt", prompt],
  ],
  Status: [
    ["status", "Status", status],
    ["steps", "Your changes", steps],
    ["readings", "A model’s changes", readings],
  ],
};

const link = (route, title, isCurrent) => h("a", { href: href({}, route), "aria-current": isCurrent && "page" }, title);

/** Returns the view with this route, or else the first, with the links of the menu and those to the views beside it. */
export function find(wanted) {
  const entries = Object.entries(MENU);
  const [entry, views] = entries.find(([, views]) => views.some(([route]) => route === wanted)) ?? entries[0];
  const [name, title, draw] = views.find(([route]) => route === wanted) ?? views[0];
  const beside = views.filter(([, title]) => title).map(([route, title]) => link(route, title, route === name));
  return {
    name,
    title: title ?? entry,
    draw,
    menu: entries.map(([label, [[route]]]) => link(route, label, label === entry)),
    beside: beside.length > 1 && h("nav.beside", { "aria-label": entry }, beside),
  };
}
