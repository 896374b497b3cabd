// Keyboard shortcuts.

import { dialog, h } from "./dom.js";
import { go } from "./route.js";

const KEYS = {
  "1 to 7": "Go to a view",
  "/": "Search",
  "j, k": "Next or previous card",
  Enter: "Open the card",
  "a, e, r": "Approve, edit or reject the principle that has the focus",
  Esc: "Close the details",
  t: "Light or dark",
  "Arrows, in the graph": "Go to the nearest node that way",
  "Enter, in the graph": "Expand the node",
  "+, -, 0, in the graph": "Zoom in, zoom out, fit",
};

export function showKeys() {
  dialog(
    "Keyboard",
    h(
      "dl.facts",
      Object.entries(KEYS).map(([key, effect]) => [h("dt", key), h("dd", effect)]),
    ),
  );
}

/** The cards that j and k move between. */
export const stops = () => [...document.querySelectorAll("main [data-stop]")];
export const focusedStop = () => stops().findIndex((stop) => stop.contains(document.activeElement));

function search() {
  const field = document.querySelector("main input[type=search]");
  if (field) field.select();
  else go({}, "search");
}

/** Runs the shortcut for a key. Returns whether the key has one. */
function press({ key, target }) {
  if (key === "/") search();
  else if (key === "?") showKeys();
  else if (key === "t") document.getElementById("theme").click();
  else if (key === "j" || key === "k") stops()[Math.max(0, focusedStop() + (key === "j" ? 1 : -1))]?.focus();
  else if (/^[1-9]$/.test(key)) document.querySelectorAll(".top nav a")[key - 1]?.click();
  else if (/^[aer]$/.test(key)) target.closest("[data-stop], aside")?.querySelector(`[data-key=${key}]`)?.click();
  else if (key === "Enter" && target.matches("article[data-stop]")) target.querySelector("a")?.click();
  else return false;
  return true;
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  const isTyping = event.target.matches("input:not([type=range]), textarea, select");
  if (event.key === "Escape") {
    if (isTyping) document.querySelector("main").focus();
    else go({ item: null });
  } else if (!isTyping && !(event.repeat && /^[aer]$/.test(event.key)) && press(event)) event.preventDefault();
});
