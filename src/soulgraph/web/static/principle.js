// A principle's status line, remarks and buttons, shared by its card and the side panel.

import { call, change } from "./api.js";
import { button, clip, count, day, dialog, fill, h, toast } from "./dom.js";
import { badge, meta, select } from "./parts.js";

const STOPS_SHOWN = 8;

export function standing(principle, guard) {
  const { project, directory, sessions } = principle;
  return meta(
    badge(principle.status),
    guard?.state === "active" && badge("guarded", "rule"),
    principle.stale && badge("still wanted?", "mature"),
    project ? [project, directory].filter(Boolean).join("/") : "every project",
    sessions > 0 && `said in ${count(sessions, "session")}`,
    `confidence ${principle.confidence}`,
  );
}

/** The reason that the person gave, and their retraction if it awaits confirmation. */
export const remarks = ({ because, retraction }) => [
  because && h("p.note", `Because: ${because}`),
  retraction && h("p.note", `Perhaps ${retraction}. Retire it, or approve it to keep it.`),
];

async function judge({ id, text, status }, verdict, done) {
  await change("judge_principle", { id, verdict });
  const earlier = { rule: "approve", rejected: "reject" }[status] ?? "reset";
  toast(`${done}: ${clip(text, 60)}`, { undo: () => change("judge_principle", { id, verdict: earlier }) });
}

/** Asks for a principle's words and scope. Without a principle, adds one. */
export async function edit(principle) {
  const projects = (await call("projects")).map(({ id, name }) => [id, `Only in ${name}`]);
  const scopes = {
    ...(principle && { same: "Keep its scope" }),
    all: "In every project",
    ...Object.fromEntries(projects),
  };
  const words = h("textarea", { rows: 3, "aria-label": "Wording", autofocus: true }, principle?.text);
  const scope = select("scope", "Scope", scopes);
  const save = async () => {
    const text = words.value.trim();
    if (!text) throw new Error("A principle needs some words.");
    const project = scope.value === "same" || scope.value === "all" ? null : scope.value;
    if (!principle) return change("add_principle", { text, project });
    const reworded = text === principle.text ? null : text;
    return change("edit_principle", { id: principle.id, text: reworded, project, everywhere: scope.value === "all" });
  };
  dialog(principle ? "Edit the principle" : "Add a rule", [words, scope], (close) => [
    ["Save", () => save().then(close), "primary"],
  ]);
}

function replayed({ stops, calls }) {
  const stop = (one) => h("li", meta(day(one.time), one.project), h("code", clip(one.what, 160)));
  return [
    h("p", `It would have stepped in ${count(stops.length, "time")} in ${count(calls, "past tool call")}.`),
    h("ul.stops", stops.slice(-STOPS_SHOWN).reverse().map(stop)),
  ];
}

/** Opens the dialog that edits and accepts a guard. Only a guard whose replay was shown can be accepted. */
async function offerGuard(id) {
  let offer = await call("preview_guard", { principle: id });
  const form = h("textarea.code", { rows: 7, spellcheck: "false", "aria-label": "Guard" }, offer.guard);
  const replay = h("div", replayed(offer.replay));
  const preview = async () => {
    offer = await call("preview_guard", { principle: id, form: form.value });
    form.value = offer.guard;
    fill(replay, replayed(offer.replay));
  };
  const accept = async () => {
    if (form.value !== offer.guard) throw new Error("The guard has changed. Replay it first, to see what it stops.");
    await change("accept_guard", { principle: id, form: offer.guard });
    toast("The guard is in force.");
  };
  const note = h(
    "p.note",
    "A guard stops the agent’s tool call before it breaks the rule. Accepting approves the rule.",
  );
  dialog("Guard this rule", [h("p.said", offer.rule), note, form, replay], (close) => [
    ["Replay", preview],
    ["Accept guard", () => accept().then(close), "primary"],
  ]);
}

export function verdicts(principle, guard) {
  const { id, status } = principle;
  const lift = () => change("lift_guard", { principle: id }).then(() => toast("The guard is lifted. The rule stays."));
  return [
    principle.retraction && button("Retire", () => judge(principle, "retire", "Retired")),
    (status !== "rule" || principle.stale || principle.retraction) &&
      button("Approve", () => judge(principle, "approve", "Approved"), { look: "primary", key: "a" }),
    principle.origin !== "file" && button("Edit", () => edit(principle), { key: "e" }),
    status !== "rejected" && button("Reject", () => judge(principle, "reject", "Rejected"), { key: "r" }),
    guard && (guard.state !== "active" || guard.draft) && button("Guard…", () => offerGuard(id)),
    guard?.state === "active" && button("Lift guard", lift),
  ];
}
