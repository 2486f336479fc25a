// One frame of the tree, on a canvas: links, the chosen row's path, names and dots.

import { bendOf, total } from "./layout.js";
import { OUTCOME_COLOURS, counted } from "./words.js";

/** @import { Dot } from "./dots.js" */
/** @import { Label } from "./labels.js" */
/** @import { Layout, Place, Point } from "./layout.js" */
/** @import { Tree } from "./types.js" */

/**
 * @typedef {object} Drawing What stays the same while the slider moves.
 * @property {Layout} layout
 * @property {Map<Place, Label>} labels
 * @property {Place[][]} secondLinks
 * @property {Dot[]} dots
 * @property {number} rowsPerDot
 * @property {number} rows The most that reach the top of the branch.
 * @property {string} fontFamily
 */

/**
 * @typedef {object} Frame
 * @property {Map<Place, {stopping: number[], reaching: number}>} counts Exact. Those that stop are by outcome.
 * @property {Map<Place | null, Dot[]>} dotsAt
 * @property {Place[]} route The places that the chosen row passes, down to its answer.
 * @property {Dot | undefined} chosen
 * @property {{place: Place, dot?: Dot} | null} pointed
 * @property {Record<string, string>} colours By the names in `TREE_COLOURS`.
 */

export const TREE_COLOURS = ["--ink", "--paper", "--quiet", "--faint", "--link", "--wash", "--accent", ...OUTCOME_COLOURS];
/** More links to second parents would hide the tree. A node's tip names them all. */
const MOST_SECOND_LINKS = 12;
const HAIRLINE = 0.8;
/** In pitches. */
const DOT_RADIUS = 0.43;
/** A dot takes its new colour with this share of its time left, and so on a link, in plain view. */
const COLOUR_CHANGES_AT = 0.45;
/** Between a line's name and its link or its dots. */
export const NAME_MARGIN = 5;

/** @param {number} size @param {string} family @param {boolean} isInner */
export function fontOf(size, family, isInner) {
  return `${isInner ? 600 : 400} ${size}px ${family}`;
}

/** Pairs of a second parent and its child. @param {Tree} tree @param {Layout} layout */
export function secondLinksOf(tree, { places, placeOf }) {
  const links = places.flatMap((place) =>
    (place.nodes.length > 1 ? [] : tree.parents[place.nodes[0]]).flatMap((parent) => {
      const from = placeOf.get(parent);
      return from?.children.length && from !== place.parent && from.x < place.x ? [[from, place]] : [];
    }),
  );
  return links.length > MOST_SECOND_LINKS ? [] : links;
}

/** @param {CanvasRenderingContext2D} pen @param {Drawing} drawing @param {Point} from @param {Place} to @param {number} width */
function paintLink(pen, { layout, labels }, from, to, width) {
  const [start, first, second, end] = bendOf(from, to, layout.columnWidth);
  pen.lineWidth = width;
  pen.beginPath();
  pen.moveTo(start.x, start.y);
  pen.bezierCurveTo(first.x, first.y, second.x, second.y, end.x, end.y);
  pen.lineTo(to.children.length ? to.x : Math.max(end.x, to.x - (labels.get(to)?.width ?? 0) - 2 * NAME_MARGIN), to.y);
  pen.stroke();
}

/** @param {CanvasRenderingContext2D} pen @param {Point} middle @param {number} radius */
function circle(pen, { x, y }, radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
}

/** Behind all that a click would zoom in on. @param {CanvasRenderingContext2D} pen @param {Drawing} drawing @param {Place} place @param {string} colour */
function paintBand(pen, { layout }, { column, top, height }, colour) {
  const left = Math.max(0, (column - 0.1) * layout.columnWidth);
  pen.fillStyle = colour;
  pen.beginPath();
  pen.roundRect(left, top, pen.canvas.clientWidth - left, height, 6);
  pen.fill();
}

/** As wide as the rows that pass, and side by side where they leave a node.
 * @param {CanvasRenderingContext2D} pen @param {Drawing} drawing @param {Frame} frame */
function paintLinks(pen, drawing, { counts, colours, route }) {
  const [top] = drawing.layout.places;
  const widthOfRow = Math.min(0.09 * top.height, 0.3 * drawing.layout.columnWidth) / (drawing.rows || 1);
  const widthOf = (/** @type {Place} */ place) => widthOfRow * (counts.get(place)?.reaching ?? 0);
  pen.strokeStyle = colours["--link"];
  if (top.children.length) paintLink(pen, drawing, { x: 0, y: top.y }, top, Math.max(HAIRLINE, widthOf(top)));
  for (const { x, y, children } of drawing.layout.places) {
    let edge = y - total(children.map(widthOf)) / 2;
    for (const child of children) {
      const width = widthOf(child);
      paintLink(pen, drawing, { x, y: edge + width / 2 }, child, Math.min(Math.max(HAIRLINE, width), child.height));
      edge += width;
    }
  }
  pen.strokeStyle = colours["--faint"];
  pen.setLineDash([2, 3]);
  for (const [from, to] of drawing.secondLinks) paintLink(pen, drawing, from, to, HAIRLINE);
  pen.setLineDash([]);
  pen.strokeStyle = colours["--accent"];
  for (const [at, to] of route.entries()) {
    const from = route[at - 1] ?? { x: 0, y: to.y };
    if (from.x < to.x) paintLink(pen, drawing, from, to, 1.75);
  }
}

/** An inner node's name rides on its dots. @param {CanvasRenderingContext2D} pen @param {Drawing} drawing @param {Frame} frame */
function paintNames(pen, { layout, labels, rowsPerDot, fontFamily }, { dotsAt, counts, colours, pointed }) {
  const { pitch, fontSize } = layout;
  Object.assign(pen, { strokeStyle: colours["--paper"], lineWidth: 3, lineJoin: "round", textAlign: "center" });
  pen.font = fontOf(fontSize, fontFamily, true);
  for (const [place, { lines, width }] of labels) {
    if (!place.children.length) continue;
    const heap = place.slots.slice(0, dotsAt.get(place)?.length ?? 0);
    const bottom = Math.min(place.y - 1, ...heap.map(({ y }) => y)) - pitch / 2 + 0.5;
    pen.fillStyle = colours[place === pointed?.place ? "--accent" : "--ink"];
    lines.forEach((text, line) => {
      const [x, y] = [Math.max(place.x, width / 2), bottom - (fontSize + 1) * (lines.length - line - 0.5)];
      pen.strokeText(text, x, y);
      pen.fillText(text, x, y);
    });
  }
  pen.font = fontOf(fontSize, fontFamily, false);
  for (const [place, { lines }] of labels) {
    if (place.children.length) continue;
    pen.textAlign = "right";
    pen.fillStyle = colours[place === pointed?.place ? "--accent" : "--quiet"];
    lines.forEach((text, line) => pen.fillText(text, place.x - NAME_MARGIN, place.y + (fontSize + 1) * (line - (lines.length - 1) / 2)));
    const rows = counts.get(place)?.reaching;
    if (rowsPerDot === 1 || !rows) continue; // the dots themselves are the count
    const end = place.slots[(dotsAt.get(place)?.length ?? 0) - 1]?.x ?? place.x - pitch;
    pen.textAlign = "left";
    pen.fillText(counted(rows), end + pitch / 2 + 3, place.y);
  }
}

/** @param {CanvasRenderingContext2D} pen @param {Drawing} drawing @param {Frame} frame */
function paintDots(pen, { layout, dots }, { colours }) {
  const radius = DOT_RADIUS * layout.pitch;
  const shown = dots.filter(({ place, timeLeft }) => place || timeLeft);
  // A dot on its way is a little larger, to catch the eye.
  const paint = (/** @type {Dot} */ dot) => {
    circle(pen, dot, dot.way.length > 1 ? 1.25 * radius : radius);
    pen.fill();
  };
  OUTCOME_COLOURS.forEach((name, outcome) => {
    pen.fillStyle = colours[name];
    for (const dot of shown) if (dot.stair.outcome === outcome && dot.oldShare < COLOUR_CHANGES_AT) paint(dot);
    for (const dot of shown) if (dot.oldOutcome === outcome && dot.oldShare >= COLOUR_CHANGES_AT) paint(dot);
  });
}

/** @param {CanvasRenderingContext2D} pen @param {Drawing} drawing @param {Frame} frame */
export function paintTree(pen, drawing, frame) {
  const { colours, pointed, chosen } = frame;
  if (pointed && !pointed.dot) paintBand(pen, drawing, pointed.place, colours["--wash"]);
  paintLinks(pen, drawing, frame);
  paintNames(pen, drawing, frame);
  paintDots(pen, drawing, frame);
  for (const [dot, name] of /** @type {const} */ ([[chosen, "--accent"], [pointed?.dot, "--ink"]])) {
    if (!dot?.place) continue;
    const radius = DOT_RADIUS * drawing.layout.pitch;
    for (const [colour, margin] of /** @type {const} */ ([[name, 4], ["--paper", 2], [OUTCOME_COLOURS[dot.stair.outcome], 0.75]])) {
      pen.fillStyle = colours[colour];
      circle(pen, dot, radius + margin);
      pen.fill();
    }
  }
}
