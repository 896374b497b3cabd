// Talking to the daemon.

import { agrees, toast } from "./dom.js";

export async function call(op, args = {}) {
  const given = Object.entries(args).filter(([, value]) => value != null);
  let response;
  try {
    const body = JSON.stringify(Object.fromEntries(given));
    response = await fetch(`api/${op}`, { method: "POST", headers: { "content-type": "application/json" }, body });
  } catch {
    const message = "soulgraph does not answer. If “soulgraph ui” or “soulgraph serve” has ended, run it again.";
    throw Object.assign(new Error(message), { isPassing: true });
  }
  const answer = await response.json().catch(() => ({ error: "The server failed. Run “soulgraph doctor”." }));
  const { ok, status } = response;
  if (!ok) throw Object.assign(new Error(answer.error), { status, isPassing: status >= 500 });
  return answer;
}

/** Tells the page that the memory has changed, so that every part reloads its data. */
export const changed = () => dispatchEvent(new Event("memorychange"));

/** Calls an op that changes the memory, then refreshes the page. */
export async function change(op, args) {
  const answer = await call(op, args);
  changed();
  return answer;
}

const taken = []; // the steps taken on this page, for `undoLatest`

export async function undo(step) {
  if (taken.includes(step)) taken.splice(taken.indexOf(step), 1);
  toast(`Undone: ${(await change("undo", { step })).text}`);
}

export const undoLatest = async () => (taken.length ? undo(taken.at(-1)) : toast("There is nothing to undo here."));

/**
 * Takes a step: calls an op that the daemon can undo, and offers that beside `message`. If the op first asks a
 * question, the person must agree. Returns the op's answer, or false if they did not.
 */
export async function act(op, args, message) {
  const answer = await change(op, args);
  const { question, step, effects = [] } = answer;
  if (question) return (await agrees(question)) && act(op, { ...args, confirm: true }, message);
  if (step) taken.push(step);
  toast([message, ...effects].join(" "), { undo: step && (() => undo(step)) });
  return answer;
}
