// The first screen: what soulgraph did in seven days. It shows only what was counted.

import { call } from "../api.js";
import { button, clip, count, dateOf, day, h, localDay, moment } from "../dom.js";
import { offerGuard } from "../guard.js";
import { badge, empty, fold, heading, meta, section, sessionHref, tile } from "../parts.js";
import { judge } from "../principle.js";
import { href, opens } from "../route.js";

const SHOWN = 4; // rows of each list
const DAY_MS = 86_400_000;

const shift = (date, days) => new Date(Date.parse(date) + days * DAY_MS).toISOString().slice(0, 10);
const sum = (rows, value) => rows.reduce((total, row) => total + value(row), 0);
const stopsOf = ({ denied, asked, sent_back: sentBack }) => denied + asked + sentBack;
const since = (counted) => counted?.counted_since && `Counted since ${moment(counted.counted_since)}.`;

function row(id, link, text, facts, action) {
  const words = h("div", h("a.said", link, clip(text, 180)), meta(...facts));
  return h("div.row", { tabindex: -1, "data-stop": id }, words, action);
}

const itemRow = (item, ...facts) => row(item.id, opens(item.id), item.text, facts);

/** A titled card with the first few rows, and the others folded. Nothing if there are no rows. */
function panel(title, rows, note) {
  const more = rows.length > SHOWN && fold(title, `${rows.length - SHOWN} more`, rows.slice(SHOWN));
  const footer = note && h("p.note", note);
  return rows.length > 0 && section(title, h("div.card", rows.slice(0, SHOWN), more, footer));
}

function tiles({ work, decisions, learned, guards, memories }) {
  const link = (view, tab, ...figure) => h("a.card", { href: href({ tab }, view) }, tile(...figure));
  return h(
    "div.tiles",
    link("sessions", null, work.sessions, "session"),
    link("decisions", null, decisions.length, "decision"),
    link("principles", "corrections", work.corrections, "correction"),
    link("principles", "live", learned.length, "rule learned", "rules learned"),
    guards && link("principles", "guards", sum(guards.rules, stopsOf), "call stopped", "calls stopped"),
    memories && link("status", null, memories.used, "memory used", "memories used"),
  );
}

function recurring(one) {
  const said = `said in ${count(one.said_this_week, "session")} this week, and ${one.said_in} of the last ${one.sessions}`;
  const action =
    one.next_step &&
    (one.guard === "proposed"
      ? button("Guard it…", () => offerGuard(one.id), { look: "primary" })
      : button("Approve", () => judge(one, "approve"), { key: "a" }));
  const state = one.guard === "active" ? badge("guarded", "rule") : !one.is_live && badge("not in force");
  return row(one.id, opens(one.id), one.text, [state, said], action);
}

function worked({ id, text, is_summary: isSummary, project, time, prompts, commits }) {
  const facts = [project, day(time), count(prompts, "prompt"), commits > 0 && count(commits, "commit")];
  return row(id, { href: sessionHref(id) }, isSummary ? text : `“${clip(text, 170)}”`, facts);
}

function stoppedCalls(one) {
  const parts = { denied: one.denied, "asked about": one.asked, "sent back": one.sent_back };
  return itemRow(one, ...Object.entries(parts).map(([name, number]) => number && `${number} ${name}`));
}

function spending({ cost, memories }) {
  if (!cost) return h("p.note", "What your agent was given, and what that cost, was not counted in this week.");
  const at = Object.entries(cost.injected_at).map(([occasion, tokens]) => `${tokens.toLocaleString()} at ${occasion}`);
  const injected = `About ${count(cost.injected_tokens, "token")} added to your sessions`;
  const dollars = cost.model_dollars ? `, about $${cost.model_dollars.toFixed(2)}` : "";
  const calls = `${count(cost.model_calls, "model call")} in all projects: ${count(cost.model_tokens, "token")}${dollars}.`;
  return section(
    "What it cost",
    h(
      "div.card",
      h("p", at.length ? `${injected}: ${at.join(", ")}.` : "Nothing was added to your sessions."),
      memories &&
        at.length > 0 &&
        h("p", `They held ${count(memories.rules, "rule")} and ${count(memories.given, "memory", "memories")}.`),
      h("p", cost.model_calls ? calls : "No model calls."),
      since(cost) && h("p.note", since(cost)),
    ),
  );
}

function summary(week) {
  const { work, guards, memories } = week;
  const stopped = (one) =>
    itemRow(one, `said in ${count(one.said_in, "session")}, and not in the ${one.sessions_since} since`);
  const decided = (one) => itemRow(one, one.project, day(one.time));
  const learned = (one) => itemRow(one, badge(one.status), one.project);
  const retired = (one) => itemRow(one, one.reason);
  const used = (one) => itemRow(one, `given ${count(one.given, "time")}`, `used ${count(one.used, "time")}`);
  const panels = [
    panel("You had to say these again", week.recurring.map(recurring)),
    panel("You no longer have to say these", week.stopped.map(stopped)),
    panel("Worked on", work.largest.map(worked), h("a", { href: href({}, "sessions") }, "All sessions")),
    panel("Decided", week.decisions.map(decided)),
    panel("Rules learned", week.learned.map(learned)),
    panel("Rules retired", week.retired.map(retired)),
    panel("Calls stopped", guards?.rules.map(stoppedCalls) ?? [], since(guards)),
    panel("Memories used", memories?.most_used.map(used) ?? [], since(memories)),
  ];
  return [tiles(week), h("div.panels", panels), spending(week)];
}

export default async function weekView({ project, as_of: asOf }) {
  const [asked, proposed] = await Promise.all([call("week", { project, as_of: asOf }), call("proposals", { project })]);
  const waiting = proposed.filter(({ status }) => status !== "candidate"); // those that are in force already
  // After an import of old history or a holiday, the last seven days have nothing to show.
  const fallsBack = !asOf && asked.last_active_day;
  const week = fallsBack ? await call("week", { project, as_of: asked.last_active_day }) : asked;
  const to = (date) => ({ href: href({ as_of: date, item: null }) });
  const today = dateOf(Date.now());
  const later = week.last_day < today && to([shift(week.last_day, 7), today].sort()[0]);
  const lists = [week.decisions, week.learned, week.retired, week.guards?.rules];
  const isQuiet = !week.work.prompts && !week.cost?.injected_tokens && !lists.some((list) => list?.length);
  const active =
    week.last_active_day && h("a.button", to(week.last_active_day), `Go to ${localDay(week.last_active_day)}`);
  const callout = (tab, text) => h("a.callout", { href: href({ tab }, "principles") }, text);
  return [
    heading(
      "What it did for you",
      `${localDay(week.first_day)} to ${localDay(week.last_day)}${fallsBack ? ", your latest week with a session" : ""}`,
      h(
        "nav.actions",
        { "aria-label": "Weeks" },
        h("a.button", to(shift(week.last_day, -7)), "Earlier"),
        h("a.button", later, "Later"),
      ),
    ),
    h(
      "div.callouts",
      waiting.length > 0 &&
        callout(null, `${count(waiting.length, "proposed rule awaits", "proposed rules await")} your review`),
      week.routines.length > 0 && callout("routines", "A request that you repeat could be a slash command"),
    ),
    isQuiet
      ? empty("No sessions in this week", "Work with your agent, and it is summed up here.", active)
      : summary(week),
  ];
}
