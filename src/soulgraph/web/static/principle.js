// A principle's status line, remarks and buttons, shared by its card and the side panel.

import { act, call } from "./api.js";
import { button, clip, count, dateOf, day, dialog, h } from "./dom.js";
import { offerGuard } from "./guard.js";
import { badge, meta, select } from "./parts.js";

const JUDGED = { approve: "Approved", reject: "Rejected", retire: "Retired" };

export function standing(principle, guard) {
  const { project, directory, sessions, ends_at: end } = principle;
  return meta(
    badge(principle.status),
    guard?.state === "active" && badge("guarded", "rule"),
    principle.stale && badge("still wanted?", "mature"),
    end && badge(`until ${day(lastMoment(end))}`),
    project ? [project, directory].filter(Boolean).join("/") : "every project",
    sessions > 0 && `said in ${count(sessions, "session")}`,
    `confidence ${principle.confidence}`,
  );
}

/** A rule that ends at midnight holds until the day before. */
const lastMoment = (end) => new Date(end) - 1;

/** The reason that the person gave, and their retraction if it awaits confirmation. */
export const remarks = ({ because, retraction }) => [
  because && h("p.note", `Because: ${because}`),
  retraction && h("p.note", `Perhaps ${retraction}. Retire it, or approve it to keep it.`),
];

export const judge = ({ id, text }, verdict) =>
  act("judge_principle", { id, verdict }, `${JUDGED[verdict]}: ${clip(text, 60)}`);

/** The fields for a principle's words, scope and end date, and a function that returns those that were changed. */
async function fields(principle) {
  const projects = (await call("projects")).map(({ id, name }) => [id, `Only in ${name}`]);
  const scopes = { ...(principle && { same: "As it is" }), all: "In every project", ...Object.fromEntries(projects) };
  const words = h("textarea.line", { rows: 3, autofocus: true }, principle?.text);
  const scope = select("scope", "Scope", scopes);
  const end = h("input", { type: "date", value: principle?.ends_at && dateOf(lastMoment(principle.ends_at)) });
  words.selectionStart = words.value.length;
  const changes = () => {
    const text = words.value.trim();
    if (!text) throw new Error("A principle needs some words.");
    if (!end.validity.valid) throw new Error("The last day is incomplete. Fill it in, or clear it.");
    const until = end.value && new Date(`${end.value}T24:00`).toISOString();
    return {
      text: text === principle?.text ? null : text,
      project: ["same", "all"].includes(scope.value) ? null : scope.value,
      everywhere: (principle && scope.value === "all") || null,
      until: end.value === end.defaultValue ? null : until,
    };
  };
  return [[h("label", "Wording", words), h("label", "Scope", scope), h("label", "Last day (optional)", end)], changes];
}

/** Asks for a new rule. Calls `added` with it. */
export async function add(added) {
  const [form, changes] = await fields();
  const save = async () => added(await act("add_principle", changes(), "The rule is in force."));
  dialog("Add a rule", form, [["Save", save, "primary"]]);
}

async function edit(principle) {
  const [form, changes] = await fields(principle);
  const save = async (approve) => {
    const isChanged = approve || Object.values(changes()).some((value) => value !== null);
    const message = approve ? "Saved and approved." : "Saved.";
    return !isChanged || act("edit_principle", { id: principle.id, ...changes(), approve }, message);
  };
  const only = ["Save", () => save(false)];
  const approving = ["Save and approve", () => save(true), "primary"];
  dialog("Edit the principle", form, principle.status === "rule" ? [[...only, "primary"]] : [only, approving]);
}

export function verdicts(principle, guard) {
  const { id, status } = principle;
  const lift = () => act("lift_guard", { principle: id }, "The guard is lifted. The rule stays.");
  return [
    principle.retraction && button("Retire", () => judge(principle, "retire")),
    (status !== "rule" || principle.stale || principle.retraction) &&
      button("Approve", () => judge(principle, "approve"), { look: "primary", key: "a" }),
    principle.origin !== "file" && button("Edit", () => edit(principle), { key: "e" }),
    status !== "rejected" && button("Reject", () => judge(principle, "reject"), { key: "r" }),
    guard && (guard.state !== "active" || guard.draft) && button("Guard…", () => offerGuard(id)),
    guard?.state === "active" && button("Lift guard", lift),
  ];
}
