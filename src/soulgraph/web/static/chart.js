// How often something had to be said, before its principle went live and after.

import { count, day, h, percent, svg } from "./dom.js";

const [WIDTH, HEIGHT, GAP] = [320, 48, 10];
const total = (bars, field) => bars.reduce((sum, bar) => sum + bar[field], 0);
const rateOf = (bars) => total(bars, "said_in") / total(bars, "sessions");

/** Draws the bars for one period, before or after, with a line at their mean. */
function side(name, bars, left, step, scale) {
  if (!bars.length) return null;
  const column = (bar, n) => {
    const height = Math.max(2, (scale * bar.said_in) / bar.sessions);
    const box = { x: left + n * step + 1, y: HEIGHT - height, width: step - 2, height, rx: 1 };
    const tip = `From ${day(bar.time)}: said in ${bar.said_in} of ${count(bar.sessions, "session")}`;
    return svg(bar.said_in ? "rect.said" : "rect", box, svg("title", tip));
  };
  const y = HEIGHT - scale * rateOf(bars);
  const mean = svg("line.mean", { x1: left, x2: left + bars.length * step, y1: y, y2: y });
  return svg(`g.${name}`, bars.map(column), rateOf(bars) > 0 && mean);
}

function figure(name, label, bars) {
  if (!bars.length) return h(`div.${name}`, h("b", "–"), h("span", "no session since"));
  const sessions = `${total(bars, "said_in")} of ${count(total(bars, "sessions"), "session")}`;
  const rate = rateOf(bars);
  return h(
    `div.${name}`,
    h("b", rate > 0 && rate < 0.01 ? "<1%" : percent(rate), h("small", label)),
    h("span", sessions),
  );
}

/** Returns the chart, or null for a principle that the person never had to say, such as one from a file. */
export function rateChart({ before, after, live_since: since, trend }) {
  const bars = [...before, ...after];
  if (!total(bars, "said_in")) return null;
  const scale = (HEIGHT - 4) / Math.max(...bars.map((bar) => bar.said_in / bar.sessions));
  const step = (WIDTH - (since ? GAP : 0)) / (bars.length + (since && !after.length ? 3 : 0));
  const split = before.length * step + GAP / 2;
  const plot = svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "Share of sessions in which you said it" },
    side("before", before, 0, step, scale),
    side("after", after, split + GAP / 2, step, scale),
    since && svg("line.live", { x1: split, x2: split, y1: 0, y2: HEIGHT }),
  );
  const verdict = { falling: "It fell.", rising: "It rose.", steady: "No clear change." }[trend] ?? "No trend yet.";
  return h(
    rateOf(after) < rateOf(before) ? "figure.rate.lower" : "figure.rate",
    h("div.figures", figure("before", since ? "before" : "so far", before), since && figure("after", "after", after)),
    plot,
    h("figcaption", since ? `Live since ${day(since)}. ${verdict}` : "Not in force yet."),
  );
}
