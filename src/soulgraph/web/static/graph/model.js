// The part of the graph that has been loaded, and how it stood at any time.

import { CONCLUSIONS } from "../parts.js";

const time = (text) => (text ? new Date(text).getTime() : undefined);

/** Returns a function that gives a node's starting position: projects on a ring, each circled by its sessions. */
function homes(nodes) {
  const order = (list) => [...new Set(list.filter(Boolean))];
  const projects = order(nodes.map((node) => node.project)).sort();
  const sessions = order(
    nodes.toSorted((a, b) => (time(a.time) ?? 0) - (time(b.time) ?? 0)).map((node) => node.session),
  );
  const ring = (list, name, size) => {
    const [angle, reach] = [(2 * Math.PI * list.indexOf(name)) / list.length, list.includes(name) ? size : 0];
    return [reach * Math.cos(angle), reach * Math.sin(angle)];
  };
  return (node) => {
    const project = node.kind === "project" ? node.text : node.project;
    const [[x, y], [dx, dy]] = [ring(projects, project, 120 + 30 * projects.length), ring(sessions, node.session, 90)];
    return { x: x + dx, y: y + dy };
  };
}

export class Model {
  nodes = new Map();
  links = []; // the edges that have both ends
  #edges = new Map();

  /**
   * Adds nodes and edges. New nodes start beside `anchor`, or else near their project, which avoids most tangles.
   * With `replace`, nodes that the pieces lack are dropped.
   */
  add(pieces, { anchor, replace } = {}) {
    const known = this.nodes;
    if (replace) [this.nodes, this.#edges] = [new Map(), new Map()];
    for (const piece of pieces) {
      const homeOf = homes(piece.nodes);
      piece.nodes.forEach((node, n) => {
        const { x, y } = anchor ?? homeOf(node);
        const start = { x: x + 12 * Math.cos(n), y: y + 12 * Math.sin(n) };
        this.nodes.set(node.id, Object.assign(this.nodes.get(node.id) ?? known.get(node.id) ?? start, node));
      });
      for (const edge of piece.edges)
        this.#edges.set([edge.source, edge.relation, edge.target, edge.valid_at].join(), edge);
    }
    this.#join();
  }

  #join() {
    this.links = [];
    for (const node of this.nodes.values())
      Object.assign(node, { links: [], from: time(node.time), to: time(node.until) });
    for (const edge of this.#edges.values()) {
      const [source, target] = [this.nodes.get(edge.source), this.nodes.get(edge.target)];
      if (!source || !target) continue;
      const link = { ...edge, source, target, from: time(edge.valid_at), to: time(edge.invalid_at) };
      for (const list of [this.links, source.links, target.links]) list.push(link);
    }
    // An entity or a project has no time of its own: it is there from the first thing that leads to it.
    for (const node of [...this.nodes.values()].filter((one) => !one.time)) {
      const times = node.links.map((link) => link.from ?? time(link.source.time)).filter(Boolean);
      node.from = times.length ? Math.min(...times) : undefined;
    }
  }

  /** The times of the first and the last thing that happened to these nodes. */
  get span() {
    const times = [...this.nodes.values()].flatMap((node) => [node.from, node.to]).filter((at) => at <= Date.now());
    return times.length ? [Math.min(...times), Math.max(...times)] : [Date.now(), Date.now()];
  }

  /** A node's neighbours, and all that it rests on. */
  trail(node) {
    const found = new Set([node]);
    for (const one of found) {
      for (const { source, relation, target } of one.links) {
        if (source === one && !["NEXT", "MENTIONS", "RELATES_TO", "CORRECTS"].includes(relation)) found.add(target);
      }
    }
    for (const { source, target } of node.links) found.add(source).add(target);
    return found;
  }
}

export const isConclusion = ({ kind }) => CONCLUSIONS.includes(kind);
export const statusAt = (node, at) => node.history?.findLast((step) => time(step.time) <= at)?.status;

/** Whether a node or a link had been created by the time `at`. A link needs both its ends too. */
export function exists(thing, at) {
  return !(thing.from > at) && (!thing.source || (exists(thing.source, at) && exists(thing.target, at)));
}

export const isClosed = (thing, at) => thing.to <= at || ["rejected", "deprecated"].includes(statusAt(thing, at));
