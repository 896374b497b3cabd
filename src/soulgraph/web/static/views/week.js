// The first screen: what soulgraph did in seven days. It shows only what was counted.

import { call } from "../api.js";
import { button, clip, count, day, h, localDay, moment } from "../dom.js";
import { offerGuard } from "../guard.js";
import { badge, empty, heading, meta, section, sessionHref } from "../parts.js";
import { judge } from "../principle.js";
import { href, opens } from "../route.js";

const SHOWN = 5; // rows of each list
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

/** A titled card with the first few rows, and a link to the view that has them all. Nothing if there are no rows. */
function panel(title, rows, { all, total = rows.length, note } = {}) {
  const more = total > Math.min(SHOWN, rows.length);
  const footer = (more || note) && h("p.note", note, " ", more && (all ? h("a", { href: all }, "See all") : `${total} in all.`));
  return rows.length > 0 && section(title, h("div.card", rows.slice(0, SHOWN), footer));
}

function tiles({ work, decisions, learned, guards, memories }) {
  const tile = (number, one, many, link) =>
    h("a.card", { href: link }, h("b", number.toLocaleString()), h("span", number === 1 ? one : many));
  return h(
    "div.tiles",
    tile(work.sessions, "session", "sessions", href({}, "sessions")),
    tile(decisions.length, "decision", "decisions", href({}, "decisions")),
    tile(work.corrections, "correction", "corrections", href({ tab: "corrections" }, "principles")),
    tile(learned.length, "rule learned", "rules learned", href({ tab: "live" }, "principles")),
    guards && tile(sum(guards.rules, stopsOf), "call stopped", "calls stopped", href({ tab: "guards" }, "principles")),
    memories && tile(memories.used, "memory used", "memories used", href({}, "status")),
  );
}

function recurring(one) {
  const said = `said in ${one.said_in} of the last ${count(one.sessions, "session")}, ${one.said_this_week} in this week`;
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

function spending(cost) {
  if (!cost) return h("p.note", "Stopped calls, memories used and costs were not counted in this week.");
  const at = Object.entries(cost.injected_at).map(([occasion, tokens]) => `${tokens.toLocaleString()} at ${occasion}`);
  const injected = `About ${count(cost.injected_tokens, "token")} added to your sessions`;
  const dollars = cost.model_dollars ? `, about $${cost.model_dollars.toFixed(2)}` : "";
  const calls = `${count(cost.model_calls, "model call")} in all projects: ${count(cost.model_tokens, "token")}${dollars}.`;
  return section(
    "What it cost",
    h(
      "div.card",
      h("p", at.length ? `${injected}: ${at.join(", ")}.` : "Nothing was added to your sessions."),
      h("p", cost.model_calls ? calls : "No model calls."),
      since(cost) && h("p.note", since(cost)),
    ),
  );
}

function summary(week) {
  const { work, guards, memories } = week;
  const given = memories && `${count(memories.given, "memory", "memories")} given to your agent, ${memories.used} used.`;
  const stopped = (one) => itemRow(one, `said in ${count(one.said_in, "session")}, and not in the ${one.sessions_since} since`);
  const principles = (tab) => ({ all: href({ tab }, "principles") });
  const panels = [
    panel("You had to say these again", week.recurring.map(recurring)),
    panel("You no longer have to say these", week.stopped.map(stopped)),
    panel("Worked on", work.largest.map(worked), { all: href({}, "sessions"), total: work.sessions }),
    panel("Decided", week.decisions.map((one) => itemRow(one, one.project, day(one.time))), { all: href({}, "decisions") }),
    panel("Rules learned", week.learned.map((one) => itemRow(one, badge(one.status), one.project)), principles("live")),
    panel("Rules retired", week.retired.map((one) => itemRow(one, one.reason)), principles("retired")),
    panel("Calls stopped", guards?.rules.map(stoppedCalls) ?? [], { note: since(guards) }),
    panel(
      "Memories used",
      memories?.most_used.map((one) => itemRow(one, `given ${count(one.given, "time")}`, `used ${one.used}`)) ?? [],
      { note: [given, " ", since(memories)] },
    ),
  ];
  return [tiles(week), h("div.panels", panels), spending(week.cost)];
}

export default async function weekView({ project, as_of: asOf }) {
  const [asked, waiting] = await Promise.all([call("week", { project, as_of: asOf }), call("proposals", { project })]);
  // After an import of old history or a holiday, the last seven days have nothing to show.
  const fallsBack = !asOf && asked.last_active_day;
  const week = fallsBack ? await call("week", { project, as_of: asked.last_active_day }) : asked;
  const to = (date) => ({ href: href({ as_of: date, item: null }) });
  const today = new Date().toLocaleDateString("sv"); // Swedish dates are written 2026-05-04
  const later = week.last_day < today && to([shift(week.last_day, 7), today].sort()[0]);
  const isQuiet = !week.work.prompts && !week.decisions.length && !week.learned.length && !week.retired.length;
  const active = week.last_active_day && h("a.button", to(week.last_active_day), `Go to ${localDay(week.last_active_day)}`);
  const callout = (tab, text) => h("a.callout", { href: href({ tab }, "principles") }, text);
  return [
    heading(
      "What it did for you",
      `${localDay(week.first_day)} to ${localDay(week.last_day)}${fallsBack ? ", your latest week with a session" : ""}`,
      h("nav.actions", { "aria-label": "Weeks" }, h("a.button", to(shift(week.last_day, -7)), "Earlier"), h("a.button", later, "Later")),
    ),
    h(
      "div.callouts",
      waiting.length > 0 && callout(null, `${count(waiting.length, "proposed rule awaits", "proposed rules await")} your review`),
      week.routines.length > 0 && callout("routines", "A request that you repeat could be a slash command"),
    ),
    isQuiet ? empty("No sessions in this week", "Work with your agent, and it is summed up here.", active) : summary(week),
  ];
}
