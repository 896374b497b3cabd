// Redrawing a part of the page without losing the reader's place: scroll position, focus, open folds and typed text.
//
// The old and the new elements are matched by `data-stop` (a card's id), `data-fold`, a field's name or a label.

import { fill, h } from "./dom.js";

const all = (root, selector) => [...root.querySelectorAll(selector)];
const top = (element) => element.getBoundingClientRect().top;
const labelOf = (control) => `${control.tagName} ${control.name || control.textContent}`;
const cardLike = (root, card) => root.querySelector(`[data-stop="${CSS.escape(card.dataset.stop)}"]`);

/** Returns a function that scrolls `root` so that the first visible card that still exists is where it was. */
function holdScroll(root) {
  const { scrollTop } = root;
  const tops = scrollTop ? all(root, "[data-stop]").map((card) => [card, top(card)]) : [];
  const below = tops.filter(([, was]) => was >= top(root));
  return () => {
    root.scrollTop = scrollTop;
    const [card, was] = below.find(([card]) => cardLike(root, card)) ?? [];
    if (card) root.scrollTop += top(cardLike(root, card)) - was;
  };
}

/** Returns a function that focuses the same control again, or else its card, or the next card that is still there. */
function holdFocus(root) {
  const focused = document.activeElement;
  if (focused === root || !root.contains(focused)) return () => {};
  const card = focused.closest("[data-stop]");
  const cards = all(root, "[data-stop]");
  const position = cards.indexOf(card);
  const nearest = [...cards.slice(position), ...cards.slice(0, position).reverse()];
  return () => {
    const within = card ? cardLike(root, card) : root;
    const controls = within && focused !== card ? all(within, "a, button, input, select, summary") : [];
    const same = controls.find((control) => labelOf(control) === labelOf(focused));
    const next = () => nearest.map((one) => cardLike(root, one)).find(Boolean);
    (same ?? within ?? next() ?? root).focus({ preventScroll: true });
    if (same && focused.selectionStart != null) same.setSelectionRange(focused.selectionStart, focused.selectionEnd);
  };
}

/** Replaces the children of `root`, which scrolls. If nothing differs it is left alone, and so is any selected text. */
export function redraw(root, ...children) {
  const next = h("div", children);
  const twins = (selector, attribute) =>
    all(root, selector)
      .map((old) => [old, next.querySelector(`[${attribute}="${CSS.escape(old.getAttribute(attribute))}"]`)])
      .filter(([, twin]) => twin);
  for (const [old, twin] of twins("[data-fold]", "data-fold")) twin.open = old.open;
  const [olds, news] = [[...root.childNodes], [...next.childNodes]];
  if (olds.length === news.length && olds.every((old, n) => old.isEqualNode(news[n]))) return;
  for (const [old, twin] of twins("input[name]", "name")) twin.value = old.value;
  const restores = [holdScroll(root), holdFocus(root)];
  fill(root, news);
  for (const restore of restores) restore();
}
