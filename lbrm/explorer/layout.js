// Which nodes fit in the picture, and where. What does not fit is folded into its parent.

/** @import { Tree } from "./types.js" */

/**
 * @typedef {object} Box
 * @property {number} node
 * @property {Box | null} parent
 * @property {Box[]} children
 * @property {number} column
 * @property {number[]} folded Nodes whose whole branches this box counts; none if it is open.
 * @property {boolean} isRest Whether it stands for siblings that did not fit.
 * @property {string} label
 * @property {number} x
 * @property {number} y The middle.
 * @property {number} width
 * @property {number} height
 */

const LEAST_PITCH = 12.5;
const LEAST_COLUMN = 90;
const GAP = 14;
export const COUNT_WIDTH = 24;

/**
 * @param {Tree} tree
 * @param {Map<number, number[]>} below From `branchOf`.
 * @param {{node: number, skip: number}} zoom `skip` leaves out the largest children, to page on.
 * @param {number} width
 * @param {number} height
 * @param {(text: string) => number} measure
 * @param {number} mostColumns
 */
export function layOut(tree, below, zoom, width, height, measure, mostColumns) {
  const columns = Math.min(mostColumns, Math.max(2, Math.floor(width / LEAST_COLUMN)));
  const boxes = unfold(tree, below, zoom, Math.floor(height / LEAST_PITCH), columns);
  const pitch = height / boxes.filter((box) => !box.children.length).length;
  let tips = 0;
  const place = (/** @type {Box} */ box) => {
    box.children.forEach(place);
    const { 0: first, length } = box.children;
    box.y = length ? (first.y + box.children[length - 1].y) / 2 : pitch * (tips++ + 0.5);
    box.height = Math.min(pitch - 1, 26);
  };
  place(boxes[0]);

  /** @type {number[]} */
  const needs = [];
  for (const box of boxes) {
    needs[box.column] = Math.max(needs[box.column] ?? 50, measure(box.label) + COUNT_WIDTH + 8);
  }
  const total = needs.reduce((sum, need) => sum + need);
  const gap = Math.max(GAP, Math.min(90, (width - total) / needs.length));
  const widths = shareOut(needs, width - 2 - gap * (needs.length - 1));
  for (const box of boxes) {
    box.x = widths.slice(0, box.column).reduce((x, each) => x + each + gap, 1);
    box.width = widths[box.column];
    const room = box.width - COUNT_WIDTH - 6;
    for (let keep = Math.min(box.label.length, 120); keep > 1 && measure(box.label) > room; keep--) {
      box.label = box.label.slice(0, keep - 1).trimEnd() + "…";
    }
  }
  return boxes;
}

/** Spare room goes to every column. If there is too little, only the widest give some up.
 * @param {number[]} needs @param {number} room */
function shareOut(needs, room) {
  const total = needs.reduce((sum, need) => sum + need);
  if (total <= room) return needs.map((need) => (need * room) / total);
  let [left, most] = [room, room];
  for (const [at, need] of needs.toSorted((a, b) => a - b).entries()) {
    most = left / (needs.length - at);
    if (need > most) break;
    left -= need;
  }
  return needs.map((need) => Math.min(need, most));
}

/** A node, and all that is drawn under it. @param {Map<number, number[]>} below @param {number} node
 * @returns {number[]} */
export function nodesUnder(below, node) {
  return [node, ...(below.get(node) ?? []).flatMap((child) => nodesUnder(below, child))];
}

/**
 * Open the shallowest nodes first, and of those the ones with most rows, while there is room.
 * @param {Tree} tree @param {Map<number, number[]>} below @param {{node: number, skip: number}} zoom
 * @param {number} lines @param {number} columns
 */
function unfold(tree, below, zoom, lines, columns) {
  /** @param {number} node @param {Box | null} parent @returns {Box} */
  const boxFor = (node, parent) => ({
    node,
    parent,
    children: [],
    column: parent ? parent.column + 1 : 0,
    folded: below.has(node) ? [node] : [],
    isRest: false,
    label: (below.has(node) ? "▸ " : "") + tree.names[node],
    x: 0,
    y: 0,
    width: 0,
    height: 0,
  });
  const boxes = [boxFor(zoom.node, null)];
  let spare = lines - 1;
  for (let column = 0; column < columns - 1; column++) {
    const level = boxes.filter((box) => box.column === column && box.folded.length && !box.isRest);
    for (const box of level.sort((a, b) => tree.truths[b.node] - tree.truths[a.node])) {
      let children = below.get(box.node) ?? [];
      /** @type {number[]} */
      let rest = [];
      if (column === 0 && children.length > lines) {
        const ranked = children.toSorted((a, b) => tree.truths[b] - tree.truths[a]).slice(zoom.skip);
        [children, rest] = [ranked.slice(0, lines - 1), ranked.slice(lines - 1)];
      }
      if (children.length - 1 > spare) continue;
      box.children = children.map((child) => boxFor(child, box));
      if (rest.length) {
        box.children.push({ ...boxFor(box.node, box), folded: rest, isRest: true, label: `▸ ${rest.length} more` });
      }
      Object.assign(box, { folded: [], label: tree.names[box.node] });
      spare -= box.children.length - 1;
      boxes.push(...box.children);
    }
  }
  return boxes;
}

/** The children of each inner node under `top`; one with two parents goes under the deeper.
 * @param {Tree} tree @param {number} top */
export function branchOf(tree, top) {
  /** @type {Map<number, number[]>} */
  const below = new Map();
  const inside = new Set([top]);
  for (let node = top + 1; node < tree.names.length; node++) {
    const parent = [tree.mainParents[node], ...tree.parents[node]].find((each) => inside.has(each));
    if (parent === undefined) continue;
    inside.add(node);
    if (!below.get(parent)?.push(node)) below.set(parent, [node]);
  }
  return below;
}
