// How nodes, edges and labels look. Sizes of nodes are in the graph's units; labels keep their size on the screen.

import { clip, day } from "../dom.js";
import { exists, isClosed, isConclusion, statusAt } from "./model.js";

// By kind: the radius, the label's rank where labels would collide, and the zoom from which it has one.
const LOOKS = {
  principle: [11, 9, 0],
  candidate: [6, 5, 0], // a principle that is not in force
  project: [9, 8, 0],
  decision: [6.5, 7, 0],
  fact: [5.5, 6.5, 0],
  lesson: [5.5, 6.5, 0],
  insight: [7, 6, 0],
  seed: [7, 6, 0],
  entity: [3.5, 4, 0.8],
  pattern: [6, 3, 3],
  episode: [3.8, 2, 2.6],
  signal: [3.2, 1, 4],
  session: [3.5, 0, 2.6],
};
const isWeak = (node) => node.history && !["mature", "rule"].includes(node.history.at(-1).status);
const look = (node) => (isWeak(node) ? LOOKS.candidate : (LOOKS[node.kind] ?? LOOKS.entity));
const MOST_LABELS = 80;
const DIMMED = 0.8;
const LINE = 34; // characters in a line of a label, which has two at most
const FEW_NODES = 40; // up to so many, there is room to name every session

export const radius = (node) => look(node)[0];

export function palette() {
  const probe = document.body.appendChild(document.createElement("span"));
  const names = ["raw", "reflection", "topic_lab", "soul", "text", "muted", "back", "panel", "edge"];
  const colours = names.map((name) => ((probe.style.color = `var(--${name})`), [name, getComputedStyle(probe).color]));
  probe.remove();
  return { ...Object.fromEntries(colours), font: getComputedStyle(document.body).fontFamily };
}

function caption(node) {
  if (node.kind === "session") return `${day(node.time)}: ${node.label}`;
  if (node.kind === "insight") return `Meditation, ${day(node.label ? `${node.label}T12:00` : node.time)}`;
  if (node.kind === "seed") return node.label ? `Seed: ${clip(node.label, 26)}` : "Seed";
  return node.label || node.text;
}

/** Breaks a label into two lines at most, between words where it has any. */
function wrap(text) {
  const letters = [...clip(text, 2 * LINE)];
  if (letters.length <= LINE) return [letters.join("")];
  const space = letters.lastIndexOf(" ", LINE);
  const end = space > LINE / 2 ? space : LINE;
  return [letters.slice(0, end).join(""), clip(letters.slice(end).join(""), LINE)];
}

function outline(pen, { kind, x, y }, size) {
  pen.beginPath();
  if (kind === "decision") {
    for (const [dx, dy] of [
      [0, -1],
      [1, 0],
      [0, 1],
      [-1, 0],
    ])
      pen.lineTo(x + 1.2 * size * dx, y + 1.2 * size * dy);
    pen.closePath();
  } else if (kind === "project") pen.roundRect(x - size, y - size, 2 * size, 2 * size, size / 2.5);
  else pen.arc(x, y, size, 0, 2 * Math.PI);
}

const isLit = (link, { trail }) => trail?.has(link.source) && trail.has(link.target);
const strength = (node, scene) => (!scene.trail || scene.trail.has(node) ? 1 : DIMMED);

export function paintNode(node, pen, scene) {
  const { colours, at } = scene;
  const [size, alpha, closed] = [radius(node), strength(node, scene), isClosed(node, at)];
  const isFrame = ["session", "project", "entity"].includes(node.kind);
  const colour = closed || isFrame ? colours.muted : colours[node.group];
  const isHollow = closed || node.kind === "entity" || statusAt(node, at) === "candidate";
  const disc = (style, opacity, reach) => {
    Object.assign(pen, { fillStyle: style, globalAlpha: opacity });
    outline(pen, node, reach);
    pen.fill();
  };
  if (size > 5 && !isHollow && !isFrame) disc(colour, 0.16 * alpha, size * 1.7);
  disc(colours.back, 1, size);
  if (!isHollow) disc(colour, alpha, size);
  Object.assign(pen, { strokeStyle: colour, globalAlpha: alpha, lineWidth: 1.4 });
  if (isHollow) pen.stroke();
  if (node === scene.selected || node === scene.hovered) {
    outline(pen, node, size + 3.5);
    pen.stroke();
  }
  pen.globalAlpha = 1;
}

export function paintLink(link, pen, zoom, scene) {
  const { source, target } = link;
  const lit = isLit(link, scene);
  const closed = isClosed(link, scene.at) || link.relation === "SUPERSEDES";
  const colour = lit ? scene.selected.group : source.group !== "raw" || link.fact ? source.group : "edge";
  pen.strokeStyle = scene.colours[closed && !lit ? "muted" : colour];
  pen.globalAlpha = lit ? 0.85 : (colour === "edge" ? 0.9 : 0.45) * (scene.trail ? 0.85 : 1);
  pen.lineWidth = (lit ? 2 : 1) / zoom;
  pen.setLineDash(closed ? [4 / zoom, 4 / zoom] : []);
  pen.beginPath();
  pen.moveTo(source.x, source.y);
  pen.lineTo(target.x, target.y);
  pen.stroke();
  pen.setLineDash([]);
  pen.globalAlpha = 1;
}

export const overlap = (a, b) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

/**
 * Draws the labels, most important first, each on the side of its node where it hides least, avoiding other labels.
 * Returns their boxes.
 */
export function paintLabels(nodes, pen, zoom, scene) {
  const { colours, at, trail } = scene;
  const isFocus = (node) => node === scene.hovered || node === scene.selected;
  const isQuote = (node) => trail?.has(node) && node.kind === "episode";
  const rank = (node) => look(node)[1] + 20 * isFocus(node) + (isQuote(node) ? 10 : 0);
  const present = nodes.filter(
    (node) => exists(node, at) && scene.holds({ x: node.x, y: node.y, width: 0, height: 0 }),
  );
  const around = (node, reach = radius(node)) => ({
    x: node.x - reach,
    y: node.y - reach,
    width: 2 * reach,
    height: 2 * reach,
  });
  const dots = present.map((node) => around(node, radius(node) + 3));
  for (const { source, target } of [...(trail ?? [])]
    .flatMap((node) => node.links)
    .filter((link) => isLit(link, scene))) {
    const along = (share) => ({
      x: source.x + share * (target.x - source.x),
      y: source.y + share * (target.y - source.y),
    });
    for (let n = 1; n < 10; n++) dots.push(around(along(n / 10), 2)); // labels keep off the trail too
  }
  const taken = present.filter((node) => radius(node) > 5).map((node) => around(node));
  // An entity need not repeat its decision's label.
  const chosen = new Set(present.filter((node) => node.kind === "decision").map((node) => node.label));
  const hasRoom = (node) => zoom >= look(node)[2] || (node.kind === "session" && nodes.length <= FEW_NODES);
  const isNamed = (node) => hasRoom(node) && !(node.kind === "entity" && chosen.has(node.text));
  const wanted = present.filter((node) => isNamed(node) || isFocus(node) || isQuote(node));
  const drawn = [];
  Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round" });
  for (const node of wanted.sort((a, b) => rank(b) - rank(a)).slice(0, MOST_LABELS)) {
    const isBoxed = look(node) === LOOKS.principle || node === scene.hovered;
    const isBold = look(node) === LOOKS.principle || node.kind === "project";
    const lines = wrap(node.kind === "episode" ? `“${clip(node.text, 2 * LINE - 12)}”` : caption(node));
    const size = (node.kind === "project" ? 15 : isBold ? 12 : 11.5) / zoom;
    pen.font = `${isBold ? 600 : 450} ${size}px ${colours.font}`;
    const width = Math.max(...lines.map((line) => pen.measureText(line).width)) + (isBoxed ? 16 : 4) / zoom;
    const [leading, height] = [1.25 * size, size * (1.25 * lines.length + (isBoxed ? 0.65 : 0))];
    const gap = 1.2 * radius(node) + 4 / zoom;
    const sides = [
      [-width / 2, gap],
      [-width / 2, -gap - height],
      [gap, -height / 2],
      [-gap - width, -height / 2],
    ];
    if (isConclusion(node) && present.length > 1) sides.unshift(sides[node.x > 0 ? 2 : 3]); // outwards, if it can
    for (const dy of [0.7 * gap, -0.7 * gap - height]) sides.push([0, dy], [-width, dy]);
    const boxes = sides.map(([dx, dy]) => ({ x: node.x + dx, y: node.y + dy, width, height }));
    const free = boxes.filter((one) => !taken.some((other) => overlap(one, other)));
    const hidden = (one) => dots.filter((dot) => overlap(one, dot)).length;
    const ranked = free
      .filter(scene.holds)
      .map((one) => [hidden(one), one])
      .sort(([a], [b]) => a - b);
    const box = ranked[0]?.[1] ?? (isFocus(node) ? boxes[0] : null);
    if (!box) continue;
    taken.push(box);
    drawn.push({ ...box, node });
    const [x, closed] = [box.x + width / 2, isClosed(node, at)];
    const rows = lines.map((line, n) => [line, box.y + height / 2 + leading * (n - (lines.length - 1) / 2)]);
    if (isBoxed) {
      Object.assign(pen, { fillStyle: colours.panel, strokeStyle: colours[node.group], lineWidth: 1 / zoom });
      pen.beginPath();
      pen.roundRect(box.x, box.y, width, height, 6 / zoom);
      pen.fill();
      pen.globalAlpha = strength(node, scene);
      pen.stroke();
    } else {
      Object.assign(pen, { strokeStyle: colours.back, lineWidth: 4 / zoom });
      for (const [line, y] of rows) pen.strokeText(line, x, y);
    }
    pen.globalAlpha = Math.max(0.9, strength(node, scene));
    pen.fillStyle = closed || (look(node)[1] < 5 && !isQuote(node) && !isBoxed) ? colours.muted : colours.text;
    for (const [line, y] of rows) {
      pen.fillText(line, x, y);
      if (closed) pen.fillRect(box.x, y, width, 1 / zoom);
    }
    pen.globalAlpha = 1;
  }
  return drawn;
}
