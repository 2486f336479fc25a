// The tree from left to right: a column for each level, and a line for each leaf that fits.
// Siblings that do not fit are folded into one line, with all that is below them.

/** @import { Tree } from "./types.js" */

/**
 * @typedef {{x: number, y: number}} Point
 * @typedef {Map<number, number[]>} Branch The children of each inner node, as they are drawn.
 */

/**
 * @typedef {object} Place Where dots gather: an inner node, or else a line at the right.
 * @property {number[]} nodes One, or the siblings that share a line; the largest first.
 * @property {Place | null} parent
 * @property {Place[]} children A line has none.
 * @property {number} column
 * @property {number} most The most dots that it ever holds.
 * @property {number} x The middle of an inner node's dots, or the start of a line's.
 * @property {number} y
 * @property {number} top With `height`, the band that it and its children have to themselves.
 * @property {number} height
 * @property {Point[]} slots For its dots, in the order in which they fill.
 */

/**
 * @typedef {object} Layout
 * @property {Place[]} places Parents come before their children.
 * @property {Map<number, Place>} placeOf For each node of the branch.
 * @property {number} pitch From one dot to the next.
 * @property {number} columnWidth
 * @property {number} fontSize
 */

/** @typedef {{at: Int32Array, under: Int32Array}} Peaks For each node, the most dots at it, and at or under it. */

const NARROWEST_COLUMN = 80;
const WIDEST_COLUMN = 190;
/** Between the lines of two families. */
const FAMILY_GAP = 3;
/** Between two bars of dots, in pitches. */
const BAR_GAP = 0.6;
const [LEAST_PITCH, MOST_PITCH] = [5.2, 14];
/** The share of the picture that dots cover, at least. */
const COVER = 0.075;
const MOST_DOTS = 700;
/** From one row of a honeycomb to the next, in pitches. */
const HONEYCOMB = Math.sqrt(3) / 2;
/** A line is unfolded before one a level deeper, unless that has this many times its rows. */
const SHALLOW_FIRST = 2.2;

/** @param {number[]} counts */
export function total(counts) {
  return counts.reduce((sum, count) => sum + count, 0);
}

/** @param {number} value @param {number} low @param {number} high */
function between(value, low, high) {
  return Math.max(low, Math.min(high, value));
}

/** How many dots a picture has room for. @param {{width: number, height: number}} size */
export function roomForDots({ width, height }) {
  return between((COVER * width * height) / LEAST_PITCH ** 2, 100, MOST_DOTS);
}

/** The branch under `top`. A node with two parents goes under the deeper.
 * @param {Tree} tree @param {number} top @param {number[] | null} only Some of the top's children, if not all.
 * @returns {Branch} */
export function branchOf(tree, top, only) {
  /** @type {Branch} */
  const below = new Map();
  const [inside, wanted] = [new Set([top]), only && new Set(only)];
  for (let node = top + 1; node < tree.names.length; node++) {
    const parent = [tree.mainParents[node], ...tree.parents[node]].find((each) => inside.has(each));
    if (parent === undefined || (parent === top && wanted && !wanted.has(node))) continue;
    inside.add(node);
    if (!below.get(parent)?.push(node)) below.set(parent, [node]);
  }
  return below;
}

/** Some nodes and all under them, parents first. @param {Branch} below @param {number[]} nodes */
export function withDescendants(below, nodes) {
  const all = [...nodes];
  for (const node of all) for (const child of below.get(node) ?? []) all.push(child);
  return all;
}

/** @param {Place} place @returns {Place[]} */
function placesFrom(place) {
  return [place, ...place.children.flatMap(placesFrom)];
}

/** Unfolds the lines with the most rows, for as long as the tree fits.
 * @param {Tree} tree @param {Branch} below @param {number} top @param {Peaks} peaks
 * @param {number} columns The most for inner nodes. @param {(root: Place) => boolean} fits */
function unfolded(tree, below, top, peaks, columns, fits) {
  const rowsOf = (/** @type {number[]} */ nodes) => total(nodes.map((node) => tree.truths[node] + 0.01));

  /** @param {number[]} nodes @param {Place | null} parent @returns {Place} */
  function place(nodes, parent) {
    const column = parent ? parent.column + 1 : 0;
    const children = nodes.length === 1 && column < columns ? below.get(nodes[0]) : undefined;
    const most = children ? peaks.at[nodes[0]] : total(nodes.map((node) => peaks.under[node]));
    /** @type {Place} */
    const made = { nodes, parent, children: [], column, most, x: 0, y: 0, top: 0, height: 0, slots: [] };
    if (children) made.children = [place(children.toSorted((a, b) => tree.truths[b] - tree.truths[a]), made)];
    return made;
  }

  /** With about as many rows each. @param {number[]} nodes */
  function halves(nodes) {
    let [count, left] = [1, rowsOf(nodes) / 2 - rowsOf([nodes[0]])];
    while (count < nodes.length - 1 && left > rowsOf([nodes[count]])) left -= rowsOf([nodes[count++]]);
    return [nodes.slice(0, count), nodes.slice(count)];
  }

  const root = place([top], null);
  const tried = new Set();
  const urgency = (/** @type {Place} */ line) => rowsOf(line.nodes) / SHALLOW_FIRST ** line.column;
  for (;;) {
    const shared = placesFrom(root).filter((each) => each.nodes.length > 1 && !tried.has(each));
    if (!shared.length) return root;
    const line = shared.reduce((best, each) => (urgency(each) > urgency(best) ? each : best));
    const parent = /** @type {Place} */ (line.parent);
    const before = parent.children;
    tried.add(line);
    parent.children = before.flatMap((each) => (each === line ? halves(line.nodes).map((half) => place(half, parent)) : [each]));
    // The top is always split, or a zoom would show nothing new.
    if (!fits(root) && (parent !== root || before.length > 1)) parent.children = before;
  }
}

/** A honeycomb that fills from its middle: round, until it meets the limits of its room.
 * @param {Place} place @param {number} pitch @param {number} width @param {number} height */
function heapSlots({ x, y, most }, pitch, width, height) {
  const diameter = pitch * Math.sqrt((4 * HONEYCOMB * most) / Math.PI);
  const flatness = diameter > height ? (diameter / height) ** 2 : Math.min(1, (width / diameter) ** 2);
  const rows = Math.max(1, Math.floor((height - pitch) / (HONEYCOMB * pitch) + 1.01));
  const across = Math.ceil(most / rows + diameter / pitch);
  const slots = [];
  for (let row = 0; row < rows; row++) {
    for (let step = -across; step <= across; step++) {
      slots.push({ x: pitch * (step + ((row - (rows >> 1)) % 2) / 2), y: pitch * HONEYCOMB * (row - (rows > 2 ? rows >> 1 : (rows - 1) / 2)) });
    }
  }
  /** @param {number} stretch @returns {(a: Point, b: Point) => number} */
  const nearestFirst = (stretch) => (a, b) => (a.x - 1) ** 2 + (stretch * a.y) ** 2 - (b.x - 1) ** 2 - (stretch * b.y) ** 2;
  const room = slots.filter((slot) => x + slot.x > pitch / 2).sort(nearestFirst(flatness)).slice(0, most);
  return room.sort(nearestFirst(1.15)).map((slot) => ({ x: x + slot.x, y: y + slot.y }));
}

/** A bar that grows to the right. @param {Place} place @param {number} pitch @param {number} thickness In dots. */
function barSlots({ x, y, most }, pitch, thickness) {
  return Array.from({ length: most }, (_, at) => ({
    x: x + pitch * (Math.floor(at / thickness) + 0.5),
    y: y + pitch * ((at % thickness) - (thickness - 1) / 2),
  }));
}

/** The levels of inner nodes. @param {Branch} below @param {number} top */
function depthOf(below, top) {
  let depth = 0;
  for (let level = [top]; level.some((node) => below.has(node)); depth++) level = level.flatMap((node) => below.get(node) ?? []);
  return depth;
}

/**
 * Nothing in it depends on the slider, so only dots move.
 * @param {Tree} tree @param {Branch} below @param {number} top @param {Peaks} peaks
 * @param {{width: number, height: number}} size @returns {Layout}
 */
export function layOut(tree, below, top, peaks, { width, height }) {
  const fontSize = height > 520 && width > 760 ? 13 : 12;
  const line = fontSize + 1;
  const inBranch = withDescendants(below, [top]);
  const letters = inBranch.flatMap((node) => (below.has(node) ? [] : [tree.names[node].length])).sort((a, b) => a - b);
  /** For this share of the leaves' names. @param {number} share */
  const nameWidth = (share) => between(0.5 * fontSize * (letters[Math.ceil(share * letters.length) - 1] + 6), 80, 0.3 * width);
  const forColumns = 0.77 * width - nameWidth(0.8);
  const columns = Math.min(depthOf(below, top), Math.max(1, Math.floor(forColumns / NARROWEST_COLUMN)));
  let columnWidth = Math.min(WIDEST_COLUMN, forColumns / Math.max(1, columns));
  const barsStart = Math.min(0.77 * width, columns * columnWidth + nameWidth(1));
  let pitch = between(Math.sqrt((COVER * width * height) / (peaks.under[top] || 1)), LEAST_PITCH, fontSize / 2);

  let longest = 0;
  /** Beside a thick bar, a thin one would be longer for fewer rows. @param {Place} place */
  function thicknessOf({ most }) {
    const across = Math.max(1, Math.floor((width - barsStart - 2 * line) / pitch));
    return Math.max(longest > across ? 2 : 1, Math.ceil(most / across));
  }
  /** @param {Place} place @returns {number} */
  function needOf(place) {
    if (!place.children.length) return Math.max(line, pitch * (thicknessOf(place) + BAR_GAP));
    const heap = Math.max(2 * pitch, (1.25 * place.most * pitch ** 2) / columnWidth);
    return Math.max(line + heap, total(place.children.map(needOf)) + FAMILY_GAP);
  }

  const unfold = () => unfolded(tree, below, top, peaks, columns, (each) => needOf(each) <= height);
  longest = Math.max(...placesFrom(unfold()).map((each) => (each.children.length ? 0 : each.most)));
  const root = unfold();
  const places = placesFrom(root);
  const lines = places.filter((each) => !each.children.length);
  columnWidth *= columns / Math.max(1, ...lines.map((each) => each.column));
  const roomiest = Math.min(MOST_PITCH, Math.sqrt((2 * COVER * width * height) / (peaks.under[top] || 1)));
  while (pitch < roomiest && needOf(root) <= height) pitch += 0.25;
  while (pitch > LEAST_PITCH / 2 && needOf(root) > height) pitch -= 0.25;

  root.height = height;
  for (const place of places) {
    const { children } = place;
    place.x = children.length ? (place.column + 0.4) * columnWidth : barsStart;
    place.y = place.top + (place.height + (children.length ? fontSize : 0)) / 2;
    children.sort((a, b) => Number(a.nodes.length > 1) - Number(b.nodes.length > 1) || (a.nodes.length > 1 ? 0 : a.nodes[0] - b.nodes[0]));
    const stretch = (place.height - FAMILY_GAP) / total(children.map(needOf));
    let y = place.top + FAMILY_GAP / 2;
    for (const child of children) {
      [child.top, child.height] = [y, stretch * needOf(child)];
      y += child.height;
    }
  }

  // Bars are equally thick where they can be, so that their lengths compare.
  const thickness = Math.min(Math.max(...lines.map(thicknessOf)), ...lines.map((each) => Math.floor(each.height / pitch - BAR_GAP)));
  const rowsOf = (/** @type {Place} */ place) => Math.max(1, thickness, thicknessOf(place));
  // Long names get the room that the bars leave.
  const spare = width - barsStart - 2 * line - pitch * Math.max(...lines.map((each) => Math.ceil(each.most / rowsOf(each))));
  const wanted = Math.max(...lines.map((each) => each.column)) * columnWidth + 0.5 * fontSize * (letters[letters.length - 1] + 6) - barsStart;
  const placeOf = new Map();
  for (const place of places) {
    const isLine = !place.children.length;
    if (isLine) place.x += Math.max(0, Math.min(spare, wanted));
    place.slots = isLine ? barSlots(place, pitch, rowsOf(place)) : heapSlots(place, pitch, 0.74 * columnWidth, place.height - line - 1);
    for (const node of isLine ? withDescendants(below, place.nodes) : place.nodes) placeOf.set(node, place);
  }
  return { places: placesFrom(root), placeOf, pitch, columnWidth, fontSize };
}

/** The four points of the curve with which a link leaves its parent. It then runs level to its child.
 * @param {Point} from @param {Point} to @param {number} columnWidth @returns {Point[]} */
export function bendOf(from, to, columnWidth) {
  const isToALine = "children" in to && !(/** @type {Place} */ (to).children.length);
  const span = Math.min(to.x - from.x, (isToALine ? 0.6 : 0.85) * columnWidth);
  return [from, { x: from.x + 0.55 * span, y: from.y }, { x: from.x + 0.35 * span, y: to.y }, { x: from.x + span, y: to.y }];
}
