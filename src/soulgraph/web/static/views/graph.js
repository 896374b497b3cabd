import { call } from "../api.js";
import { attempt, button, count, day, fill, h, toast } from "../dom.js";
import { Canvas } from "../graph/canvas.js";
import { Model, exists, isClosed } from "../graph/model.js";
import { GROUPS, dot, empty } from "../parts.js";
import { go, href } from "../route.js";

const MOST_NODES = 1500; // beyond this a layout no longer settles smoothly
const STEPS = 200; // of the date slider
const PLAY_MS = 40;

/** The date slider. `show` is given the chosen time, or Infinity at its right end. */
function dateSlider(model, show) {
  const range = h("input", { type: "range", min: 0, max: STEPS, value: STEPS, "aria-label": "Date" });
  const [first, chosen] = [h("span"), h("output")];
  let timer;
  const update = () => {
    const [start, end] = model.span;
    const at = range.valueAsNumber === STEPS ? Infinity : start + ((end - start) * range.valueAsNumber) / STEPS;
    range.ariaValueText = at === Infinity ? "Today" : day(at);
    fill(first, day(start));
    fill(chosen, range.ariaValueText);
    show(at);
  };
  const stop = () => {
    timer = clearInterval(timer);
    fill(play, "Replay");
  };
  const play = button("Replay", () => {
    if (timer) return stop();
    if (range.valueAsNumber === STEPS) range.value = 0;
    fill(play, "Pause");
    timer = setInterval(() => (range.stepUp(), update(), range.valueAsNumber === STEPS && stop()), PLAY_MS);
  });
  range.oninput = () => (stop(), update());
  return { element: h("div.dates", play, first, range, chosen), update, stop };
}

export default async function graph({ project, around }) {
  const opening = () => (around ? call("atlas_around", { id: around }) : call("atlas", { project }));
  const [model, expansions] = [new Model(), []]; // the arguments of each, to load them again
  model.add([await opening()]);
  if (!model.nodes.size) return empty("Nothing to draw", "This project has no memories yet.");
  let selectedId;

  const tally = h("span.tally", { role: "status" });
  const tools = h("div.actions");
  const surface = h("div.surface", { tabindex: 0, role: "application", "aria-label": "Graph", "data-first": true });
  const canvas = new Canvas(surface, model, {
    select: (node) => go({ item: node?.id }),
    expand: (node) => attempt(() => expand(node)),
  });
  const slider = dateSlider(model, (at) => {
    const nodes = [...model.nodes.values()].filter((node) => exists(node, at));
    const closed = nodes.filter((node) => isClosed(node, at)).length;
    fill(tally, count(nodes.length, "node"), closed > 0 && `, ${closed} closed`);
    canvas.show({ at });
  });

  function select(id) {
    const node = model.nodes.get((selectedId = id));
    canvas.show({ selected: node });
    fill(
      tools,
      !id && h("span.note", "Click a node for its story, and again to expand it"),
      node && button("Expand", () => expand(node), { look: "primary" }),
      id && id !== around && h("a.button", { href: href({ around: id, item: id }) }, "Focus"),
      around && h("a.button", { href: href({ around: null }) }, "Overview"),
      button("Fit", () => canvas.fit()),
    );
  }

  /** Adds pieces of the graph to the model and redraws. Returns how many more nodes there are. */
  function take(pieces, options) {
    const shape = () => [model.links.length, ...model.nodes.keys()].join();
    const [size, before] = [model.nodes.size, shape()];
    model.add(pieces, options);
    if (shape() !== before) canvas.load();
    canvas.show({ selected: model.nodes.get(selectedId) });
    slider.update();
    return model.nodes.size - size;
  }

  async function expand(node) {
    if (model.nodes.size > MOST_NODES) return toast("That is as much as draws smoothly. Use Focus to go on from here.");
    const asked = { id: node.id, shown: [...model.nodes.keys()] };
    const piece = await call("atlas_around", asked);
    expansions.push(asked);
    if (!take([piece], { anchor: node })) toast("All of its neighbours are shown.");
    else if (piece.more) toast("It has more neighbours. Expand it again to add them.");
  }

  async function refresh() {
    const again = await Promise.allSettled(expansions.map((asked) => call("atlas_around", asked))); // some may be gone
    take([await opening(), ...again.map(({ value }) => value).filter(Boolean)], { replace: true });
  }

  slider.update();
  const legend = h(
    "div.legend",
    Object.entries(GROUPS).map(([group, name]) => h("span.kind", dot(group), name)),
    h("span.kind", dot("frame"), "Sessions"),
    tally,
  );
  const element = h("div.atlas", h("div.toolbar", legend, tools), surface, slider.element);
  return { element, select, refresh, close: () => (slider.stop(), canvas.close()) };
}
