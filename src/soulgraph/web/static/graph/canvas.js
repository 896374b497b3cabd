// The drawing surface: force-graph lays the nodes out, and handles zooming and dragging.

import { exists, isConclusion } from "./model.js";
import { overlap, paintLabels, paintLink, paintNode, palette, radius } from "./paint.js";

// By relation: the length that the layout aims for.
const LENGTHS = {
  PROMOTED_FROM: 34,
  EVIDENCE: 24,
  SAID_IN: 26,
  CITES: 34,
  IN: 20,
  NEXT: 18,
  DRAWS_ON: 45,
  MENTIONS: 40,
};
// By relation: a weaker pull, for edges that would otherwise tangle the projects together.
const SLACK = { CITES: 0.6, DRAWS_ON: 0.5, MENTIONS: 0.35, RELATES_TO: 0.2, NEXT: 0.6 };
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const MARGIN = 42;
const LABEL_WIDTH = 280;
const CLOSEST_FIT = 2.4;
const MANY_CONCLUSIONS = 10;

/** Pulls loose parts towards the middle, into a shape wider than high. */
function gravity() {
  let nodes = [];
  const force = (alpha) => {
    for (const node of nodes) [node.vx, node.vy] = [node.vx - node.x * 0.04 * alpha, node.vy - node.y * 0.075 * alpha];
  };
  return Object.assign(force, { initialize: (given) => (nodes = given) });
}

/**
 * Where there are many conclusions, draws them into two arcs, left and right of their evidence. They keep their order
 * around the middle, and are evenly spaced in height, so that each label has a row of its own.
 */
function arcs() {
  let [conclusions, evidence, reach] = [[], [], 0];
  const clockwise = (node) => Math.atan2(-node.x, node.y); // from the top
  const force = (alpha) => {
    for (const node of evidence) node.vx -= node.x * 0.3 * alpha; // or several projects would spread past the arcs
    conclusions.sort((a, b) => clockwise(a) - clockwise(b));
    conclusions.forEach((node, n) => {
      const round = (4 * (n + 0.5)) / conclusions.length; // 0 to 2 down the right side, 2 to 4 up the left
      const [side, height] = round < 2 ? [1, round - 1] : [-1, 3 - round];
      const [x, y] = [0.62 * side * reach * Math.sqrt(1 - 0.7 * height ** 2), reach * height];
      [node.vx, node.vy] = [node.vx + (x - node.x) * 2 * alpha, node.vy + (y - node.y) * 3 * alpha];
    });
  };
  const initialize = (nodes) => {
    const arranged = nodes.filter(isConclusion).length >= MANY_CONCLUSIONS ? nodes : [];
    [conclusions, evidence] = [arranged.filter(isConclusion), arranged.filter((node) => !isConclusion(node))];
    reach = 38 * Math.sqrt(nodes.length);
  };
  return Object.assign(force, { initialize });
}

export class Canvas {
  #graph;
  #model;
  #observer;
  #labels = []; // those of the last frame, each a box with its node
  #isSteered = false; // once the person has moved the view, it is no longer fitted by itself
  #closing = new AbortController();
  #scene = { at: Infinity, colours: palette() };

  constructor(element, model, { select, expand }) {
    const scene = this.#scene;
    const holder = element.appendChild(document.createElement("div"));
    const click = (node) => (node && node === scene.selected ? expand(node) : select(node));
    const graph = new ForceGraph(holder)
      .nodeLabel(() => null) // no tooltips: force-graph would parse their text as HTML
      .linkLabel(() => null)
      .nodeVisibility((node) => exists(node, scene.at))
      .linkVisibility((link) => exists(link, scene.at))
      .nodeCanvasObject((node, pen) => paintNode(node, pen, scene))
      .linkCanvasObject((link, pen, zoom) => paintLink(link, pen, zoom, scene))
      .nodeVal((node) => (radius(node) + 3) ** 2)
      .nodeRelSize(1)
      .linkPointerAreaPaint(() => {})
      .onRenderFramePost((pen, zoom) => (this.#labels = paintLabels(graph.graphData().nodes, pen, zoom, scene)))
      .onNodeHover((hovered) => this.show({ hovered }))
      .onNodeClick((node, event) => click(this.#labelled(event) ?? node))
      .onBackgroundClick((event) => click(this.#labelled(event)))
      .minZoom(0.15)
      .maxZoom(8)
      .d3Force("center", null)
      .d3Force("gravity", gravity())
      .d3Force("arcs", arcs());
    graph.d3Force("charge").strength((node) => -22 * radius(node));
    graph
      .d3Force("link")
      .distance((link) => (link.target.kind === "project" ? 46 : (LENGTHS[link.relation] ?? 36)))
      .strength(
        (link) =>
          (SLACK[link.relation] ?? 1.4) / Math.max(1.4, Math.min(link.source.links.length, link.target.links.length)),
      );
    [this.#graph, this.#model] = [graph, model];

    // Whether a box, in the graph's units, is wholly on the screen.
    scene.holds = ({ x, y, width, height }) => {
      const [a, b] = [graph.graph2ScreenCoords(x, y), graph.graph2ScreenCoords(x + width, y + height)];
      return a.x >= 0 && a.y >= 0 && b.x <= graph.width() && b.y <= graph.height();
    };
    const options = { signal: this.#closing.signal, capture: true, passive: true };
    addEventListener("themechange", () => this.show({ colours: palette() }), options);
    element.addEventListener("wheel", () => (this.#isSteered = true), options);
    element.addEventListener("pointerdown", () => (this.#isSteered = true), options);
    element.addEventListener("keydown", (event) => this.#press(event, select, expand));
    this.#observer = new ResizeObserver(() => {
      if (!element.clientWidth) return;
      graph.width(element.clientWidth).height(element.clientHeight);
      if (!graph.graphData().nodes.length) this.load({ isSettled: true });
      else if (!this.#isSteered) this.fit(0);
    });
    this.#observer.observe(element);
  }

  /** Returns the node whose label is under the pointer, if any. */
  #labelled({ offsetX, offsetY }) {
    const point = { ...this.#graph.screen2GraphCoords(offsetX, offsetY), width: 0, height: 0 };
    return this.#labels.findLast((label) => overlap(label, point))?.node;
  }

  /** Loads the model's nodes. Either they are laid out before the first frame, or they glide into place. */
  load({ isSettled } = {}) {
    const graph = this.#graph;
    const isStill = isSettled || matchMedia("(prefers-reduced-motion: reduce)").matches;
    graph.warmupTicks(isStill ? 300 : 0).cooldownTicks(isStill ? 0 : 160);
    graph.onEngineStop(
      () => (graph.onEngineStop(() => {}).cooldownTicks(160), this.#isSteered || this.fit(isStill ? 0 : 400)),
    );
    graph.graphData({ nodes: [...this.#model.nodes.values()], links: this.#model.links });
  }

  /** Changes some of: at, selected, hovered, colours. */
  show(changes) {
    const scene = Object.assign(this.#scene, changes);
    scene.trail = scene.selected && this.#model.trail(scene.selected);
    this.#graph.nodeRelSize(1); // setting any property asks for a frame
  }

  fit(duration = 300) {
    const [graph, box] = [this.#graph, this.#graph.getGraphBbox()];
    if (!box || !Number.isFinite(box.x[0])) return;
    const room = (size, margin, [low, high]) => Math.max(size - 2 * margin, size / 3) / (high - low);
    const middle = ([low, high]) => (low + high) / 2;
    graph.centerAt(middle(box.x), middle(box.y), duration);
    const beside = graph.width() > 3 * LABEL_WIDTH ? LABEL_WIDTH : MARGIN; // a phone has no room for labels there
    const [across, down] = [room(graph.width(), beside, box.x), room(graph.height(), MARGIN, box.y)];
    graph.zoom(Math.min(CLOSEST_FIT, across, down), duration);
    this.#isSteered = false;
  }

  zoom(factor) {
    this.#isSteered = true;
    this.#graph.zoom(this.#graph.zoom() * factor, 200);
  }

  #press(event, select, expand) {
    const { selected, at } = this.#scene;
    const zooms = {
      "+": () => this.zoom(1.4),
      "=": () => this.zoom(1.4),
      "-": () => this.zoom(1 / 1.4),
      0: () => this.fit(),
    };
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in ARROWS) {
      const [[dx, dy], from] = [ARROWS[event.key], selected ?? { x: 0, y: 0 }];
      const ahead = (node) => (node.x - from.x) * dx + (node.y - from.y) * dy;
      const cost = (node) => ahead(node) + 2 * Math.abs((node.x - from.x) * dy + (node.y - from.y) * dx);
      const nodes = [...this.#model.nodes.values()].filter(
        (node) => exists(node, at) && (!selected || ahead(node) > 0),
      );
      const [next] = nodes.sort((a, b) => Math.abs(cost(a)) - Math.abs(cost(b)));
      if (next && !this.#scene.holds({ x: next.x, y: next.y, width: 0, height: 0 }))
        this.#graph.centerAt(next.x, next.y, 200);
      if (next) select(next);
    } else if (event.key === "Enter" && selected) expand(selected);
    else if (event.key in zooms) zooms[event.key]();
    else return;
    event.preventDefault();
  }

  close() {
    this.#closing.abort();
    this.#observer.disconnect();
    this.#graph._destructor();
  }
}
