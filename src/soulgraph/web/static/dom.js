// Building the page. A string always becomes a text node: nothing here, or anywhere else, parses markup.

// force-graph empties its container through innerHTML. For any other string the browser throws.
globalThis.trustedTypes?.createPolicy("default", { createHTML: (markup) => (markup === "" ? markup : null) });

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function make(element, classes, rest) {
  const isPlain = rest[0]?.constructor === Object;
  if (classes.length) element.classList.add(...classes);
  for (const [name, value] of Object.entries(isPlain ? rest[0] : {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  return fill(element, rest.slice(isPlain ? 1 : 0));
}

/** h("a.tag.active", {href}, "text", [more]). The attributes are optional, and empty children are left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return make(document.createElement(tag), classes, rest);
}

export function svg(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return make(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, rest);
}

export function fill(element, ...children) {
  element.replaceChildren(...present(children));
  return element;
}

let toastTimer;

export function toast(message, { undo, failed } = {}) {
  const box = document.getElementById("toast");
  const close = () => fill(box);
  fill(box, h(failed ? "div.failed" : "div", message, undo && button("Undo", () => (close(), undo()))));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(close, 9000);
}

/** Runs `action`, and shows why if it fails. */
export async function attempt(action) {
  try {
    await action();
  } catch (error) {
    toast(error.message, { failed: true });
  }
}

/** A button that ignores presses while its action runs. `look` is a CSS class; `key` is a shortcut within its card. */
export function button(label, action, { look, key } = {}) {
  const element = h(look ? `button.${look}` : "button", { type: "button", "data-key": key }, label);
  element.onclick = async () => {
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    await attempt(action);
    element.ariaBusy = null;
  };
  return element;
}

/**
 * A modal dialog. `actions` has a [label, action, look] per button. An action closes the dialog unless it fails or
 * returns false. Nothing can stop one that has begun, so meanwhile the dialog offers no way to cancel.
 */
export function dialog(title, body, actions = []) {
  const [problem, progress] = [h("p.problem", { role: "alert" }), h("span.note", { role: "status" })];
  const cancel = button(actions.length ? "Cancel" : "Close", () => element.close());
  const run = async (action) => {
    if (cancel.hidden) return;
    cancel.hidden = true;
    fill(problem);
    fill(progress, "Working…");
    const isDone = (await action().catch((error) => (fill(problem, error.message), false))) !== false;
    cancel.hidden = false;
    fill(progress);
    if (isDone) element.close();
  };
  const buttons = actions.map(([label, action, look]) => button(label, () => run(action), { look }));
  const footer = h("div.actions", progress, cancel, buttons);
  const element = h("dialog", { "aria-label": title }, h("h2", title), body, problem, footer);
  element.onkeydown = (event) => {
    const isSubmit = event.key === "Enter" && !event.shiftKey && !event.isComposing && event.target.matches(".line");
    if (isSubmit || (event.key === "Escape" && cancel.hidden)) event.preventDefault();
    if (isSubmit) buttons.at(-1).click();
  };
  element.onclose = () => element.remove();
  document.body.append(element);
  element.showModal();
  return element;
}

/** Asks a question, and resolves to whether the person agreed. */
export function agrees(question) {
  return new Promise((answer) => {
    const asked = dialog("Before this is saved", h("p.said", question), [["Go ahead", async () => answer(true)]]);
    asked.addEventListener("close", () => answer(false));
  });
}

const days = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const moments = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export const day = (time) => days.format(new Date(time));
export const localDay = (date) => day(`${date}T12:00`); // of a date such as "2026-05-04"
export const dateOf = (time) => new Date(time).toLocaleDateString("sv"); // Swedish writes a date as 2026-05-04
export const moment = (time) => moments.format(new Date(time));
export const percent = (share) => `${Math.round(100 * share)}%`;
export const count = (number, one, many = `${one}s`) => `${number.toLocaleString()} ${number === 1 ? one : many}`;

export function clip(text, length) {
  const letters = [
    ...text
      .slice(0, 4 * length)
      .trim()
      .replace(/\s+/g, " "),
  ];
  return letters.length > length
    ? `${letters
        .slice(0, length - 1)
        .join("")
        .trimEnd()}…`
    : letters.join("");
}
