// Keyboard shortcuts.

import { undoLatest } from "./api.js";
import { attempt, dialog, h } from "./dom.js";
import { go } from "./route.js";

const KEYS = {
  "1 to 7": "Go to a view",
  "/": "Search",
  "j, k": "Next or previous card",
  Enter: "Open the card",
  "a, r": "Approve or reject the principle that has the focus",
  "e, m": "Edit or mute what has the focus",
  u: "Undo your latest change on this page",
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

/** Moves the focus to the next card that is not folded away, or to the one before. */
function move(by) {
  const cards = [...document.querySelectorAll("main [data-stop]")].filter((card) => card.checkVisibility());
  cards[Math.max(0, cards.indexOf(document.activeElement.closest("[data-stop]")) + by)]?.focus();
}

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
  else if (key === "j" || key === "k") move(key === "j" ? 1 : -1);
  else if (key === "u") attempt(undoLatest);
  else if (/^[1-9]$/.test(key)) document.querySelectorAll(".top nav a")[key - 1]?.click();
  else if (/^[aerm]$/.test(key)) target.closest("[data-stop], aside")?.querySelector(`[data-key=${key}]`)?.click();
  else if (key === "Enter" && target.matches("[data-stop]:not(a)")) target.querySelector("a")?.click();
  else return false;
  return true;
}

addEventListener("keydown", (event) => {
  // What is typed while an edit's dialog loads is meant for that dialog.
  const isInDialog = document.querySelector("dialog[open], [data-key=e][aria-busy]");
  if (event.ctrlKey || event.metaKey || event.altKey || isInDialog) return;
  const isTyping = event.target.matches("input:not([type=range]), textarea, select");
  if (event.key === "Escape") {
    if (isTyping) document.querySelector("main").focus();
    else go({ item: null });
  } else if (!isTyping && !(event.repeat && /^[aermu]$/.test(event.key)) && press(event)) event.preventDefault();
});
