// The dots: a sample of rows, each at the node where its staircase puts it, or on its way there.

import { bendOf, withDescendants } from "./layout.js";
import { OUTCOMES, unpack } from "./lookup.js";

/** @import { Branch, Layout, Peaks, Place, Point } from "./layout.js" */
/** @import { Steps } from "./types.js" */

/** @typedef {{start: number, node: number, outcome: number}} DotStair From a position of the slider on. */

/**
 * @typedef {object} Dot
 * @property {number} index In the sample.
 * @property {DotStair[]} stairs
 * @property {DotStair} stair The present one.
 * @property {Place | null} place Null while it stops outside the branch that is drawn.
 * @property {number} slot
 * @property {number} x
 * @property {number} y
 * @property {Point[]} way The points that it has yet to pass. The last is its slot.
 * @property {number} timeLeft In milliseconds.
 * @property {number} oldOutcome Whose colour it loses on the way.
 * @property {number} oldShare The share of that journey's time that is left.
 */

const TRAVEL_MILLISECONDS = 750;
const SHUFFLE_MILLISECONDS = 220;
const POINTS_ON_A_BEND = 8;

/** Each sampled row's stairs. @param {Steps} steps @returns {DotStair[][]} */
export function staircasesOf(steps) {
  const [offsets, starts, cells] = [steps.offsets, steps.starts, steps.cells].map(unpack);
  const stairs = Array.from(cells, (cell, at) => ({ start: starts[at], node: Math.floor(cell / OUTCOMES.length), outcome: cell % OUTCOMES.length }));
  return Array.from(offsets.subarray(1), (end, row) => stairs.slice(offsets[row], end));
}

/** The fewest whole rows that a dot can stand for, and the dots that then come to the branch.
 * The sample is in random order, so its first rows are a sample too.
 * @param {DotStair[][]} staircases @param {number} rows Those that were sampled from.
 * @param {Set<number>} inBranch @param {number} room @returns {{rowsPerDot: number, dots: Dot[]}} */
export function dotsFor(staircases, rows, inBranch, room) {
  const visitors = staircases.flatMap((stairs, index) => (stairs.some(({ node }) => inBranch.has(node)) ? [index] : []));
  const rowsPerDot = Math.ceil(rows / Math.max(1, visitors[Math.floor(room)] ?? staircases.length)) || 1;
  const dots = visitors
    .filter((index) => index < Math.round(rows / rowsPerDot))
    .map((index) => {
      const stairs = staircases[index];
      return { index, stairs, stair: stairs[0], place: null, slot: -1, x: 0, y: 0, way: [], timeLeft: 0, oldOutcome: 0, oldShare: 0 };
    });
  return { rowsPerDot, dots };
}

/** @param {Dot[]} dots @param {Branch} below @param {number} top @param {number} nodeCount @returns {Peaks} */
export function peaksOf(dots, below, top, nodeCount) {
  const parentOf = new Int32Array(nodeCount).fill(-1);
  for (const node of withDescendants(below, [top])) for (const child of below.get(node) ?? []) parentOf[child] = node;
  const [at, under, here] = [0, 0, 0].map(() => new Int32Array(nodeCount));
  const changes = [];
  for (const { stairs } of dots) {
    const passed = new Set();
    for (const [step, { start, node }] of stairs.entries()) {
      changes.push({ start, node, change: 1 }, { start: stairs[step + 1]?.start ?? Number.MAX_VALUE, node, change: -1 });
      for (let above = node; above >= 0; above = parentOf[above]) passed.add(above);
    }
    for (const node of passed) under[node]++;
  }
  changes.sort((a, b) => a.start - b.start || a.change - b.change);
  for (const { node, change } of changes) at[node] = Math.max(at[node], (here[node] += change));
  return { at, under };
}

/** Gives each outcome its run of a place's slots. A dot that is in its run already stays put.
 * @param {Dot[]} dots Those of one place. @returns {Dot[]} Those that have a new slot. */
function seat(dots) {
  let first = 0;
  return OUTCOMES.flatMap((outcome) => {
    const own = dots.filter(({ stair }) => stair.outcome === outcome);
    const free = new Set(own.map((_, at) => first + at));
    const moved = own.filter(({ slot }) => !free.delete(slot));
    [...free].forEach((slot, at) => (moved[at].slot = slot));
    first += own.length;
    return moved;
  });
}

/** @param {Point[]} bend @param {number} t From 0 to 1. @returns {Point} */
function pointOn(bend, t) {
  const weights = [(1 - t) ** 3, 3 * (1 - t) ** 2 * t, 3 * (1 - t) * t ** 2, t ** 3];
  const mean = (/** @type {"x" | "y"} */ axis) => bend.reduce((sum, point, at) => sum + weights[at] * point[axis], 0);
  return { x: mean("x"), y: mean("y") };
}

/** Moves dots over one layout. @param {Dot[]} dots @param {Layout} layout */
export function dotMover(dots, { places, placeOf, columnWidth, pitch }) {
  const outside = { x: -pitch, y: places[0].y };
  /** The points from outside the picture, along the links, to each place. @type {Map<Place | null, Point[]>} */
  const ways = new Map([[null, [outside]]]);
  for (const place of places) {
    const bend = place.parent && bendOf(place.parent, place, columnWidth);
    const link = bend ? Array.from({ length: POINTS_ON_A_BEND }, (_, at) => pointOn(bend, (at + 1) / POINTS_ON_A_BEND)) : [];
    ways.set(place, [...(ways.get(place.parent) ?? []), ...link, place]);
  }

  /** Those that stop at each place, or are on their way to it. @type {Map<Place | null, Dot[]>} */
  const dotsAt = new Map(places.map((place) => [place, []]));

  /** Up to the fork of the two ways, and down. A dot that turns back retraces only what it has passed.
   * @param {Dot} dot @param {Place | null} place */
  function send(dot, place) {
    const [up, down] = [ways.get(dot.place) ?? [], ways.get(place) ?? []];
    const fork = up.findLastIndex((point, at) => point === down[at]);
    const { way } = dot;
    way.pop();
    for (const point of [...up.slice(fork).reverse(), ...down.slice(fork + 1)]) {
      if (point === way.at(-2)) way.pop();
      else if (point !== way.at(-1)) way.push(point);
    }
    way.push(outside); // until it has a slot
    // Dots that leave together arrive one after another.
    Object.assign(dot, { place, slot: -1, timeLeft: TRAVEL_MILLISECONDS * (0.7 + 0.6 * ((dot.index * 0.618) % 1)) });
  }

  /** @param {number} position Of the slider. */
  function aim(position) {
    for (const dot of dots) {
      const stair = dot.stairs.findLast(({ start }) => start <= position) ?? dot.stairs[0];
      if (stair.outcome !== dot.stair.outcome) Object.assign(dot, { oldOutcome: dot.stair.outcome, oldShare: 1 });
      dot.stair = stair;
      const place = placeOf.get(stair.node) ?? null;
      if (place !== dot.place) send(dot, place);
    }
    for (const own of dotsAt.values()) own.length = 0;
    for (const dot of dots) dotsAt.get(dot.place)?.push(dot);
    for (const place of places) {
      for (const dot of seat(dotsAt.get(place) ?? [])) {
        dot.way.splice(-1, 1, place.slots[dot.slot]);
        dot.timeLeft = Math.max(dot.timeLeft, SHUFFLE_MILLISECONDS);
      }
    }
  }

  /** @param {number} elapsed In milliseconds; Infinity ends every journey. @returns {boolean} Whether any goes on. */
  function advance(elapsed) {
    for (const dot of dots) {
      const kept = Math.max(0, 1 - elapsed / dot.timeLeft) || 0;
      dot.timeLeft *= kept;
      dot.oldShare *= kept;
      if (kept) walk(dot, 1 - kept ** 1.6); // it slows as it arrives
      else {
        const { x, y } = dot.place?.slots[dot.slot] ?? outside;
        [dot.x, dot.y, dot.way.length] = [x, y, 0];
      }
    }
    return dots.some(({ timeLeft }) => timeLeft > 0);
  }

  return { dotsAt, aim, advance };
}

/** @param {Dot} dot @param {number} share Of the way that it has left. */
function walk(dot, share) {
  const { way } = dot;
  const distance = (/** @type {Point} */ from, /** @type {Point} */ to) => Math.sqrt((to.x - from.x) ** 2 + (to.y - from.y) ** 2);
  let stride = share * way.reduce((sum, point, at) => sum + distance(at ? way[at - 1] : dot, point), 0);
  while (way.length > 1 && stride >= distance(dot, way[0])) {
    stride -= distance(dot, way[0]);
    [dot.x, dot.y] = [way[0].x, way[0].y];
    way.shift();
  }
  const part = stride / distance(dot, way[0]) || 0;
  dot.x += part * (way[0].x - dot.x);
  dot.y += part * (way[0].y - dot.y);
}
