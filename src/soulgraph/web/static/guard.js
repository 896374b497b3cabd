// The dialog that edits and accepts a rule's guard.

import { act, call } from "./api.js";
import { clip, count, day, dialog, fill, h } from "./dom.js";
import { meta } from "./parts.js";

const STOPS_SHOWN = 8;

function replayed({ stops, calls }) {
  const stop = (one) => h("li", meta(day(one.time), one.project), h("code", clip(one.what, 160)));
  return [
    h("p", `It would have stepped in ${count(stops.length, "time")} in ${count(calls, "past tool call")}.`),
    h("ul.stops", stops.slice(-STOPS_SHOWN).reverse().map(stop)),
  ];
}

/** Only a guard whose replay was shown can be accepted. */
export async function offerGuard(id) {
  let offer = await call("preview_guard", { principle: id });
  const form = h("textarea.code", { rows: 7, spellcheck: "false", "aria-label": "Guard" }, offer.guard);
  const replay = h("div", replayed(offer.replay));
  const preview = async () => {
    offer = await call("preview_guard", { principle: id, form: form.value });
    form.value = offer.guard;
    fill(replay, replayed(offer.replay));
    return false;
  };
  const accept = async () => {
    if (form.value !== offer.guard) throw new Error("The guard has changed. Replay it first, to see what it stops.");
    await act("accept_guard", { principle: id, form: offer.guard }, "The guard is in force.");
  };
  const note = "A guard stops the agent’s tool call before it breaks the rule. Accepting approves the rule.";
  dialog(
    "Guard this rule",
    [h("p.said", offer.rule), h("p.note", note), form, replay],
    [
      ["Replay", preview],
      ["Accept guard", accept, "primary"],
    ],
  );
}
