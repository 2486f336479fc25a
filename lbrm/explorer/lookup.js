// Reading the precomputed scene. No rule is applied here.

/** @import { Example, Rule, Scene, Tree } from "./types.js" */

/** @param {Scene} scene @param {string} id */
export function ruleOf(scene, id) {
  return scene.rules.find((rule) => rule.id === id) ?? scene.rules[0];
}

/** The place of the nearest of some rising values. @param {number[]} values @param {number} value */
export function nearest(values, value) {
  const above = values.findIndex((each) => each >= value);
  if (above <= 0) return above < 0 ? values.length - 1 : 0;
  return value - values[above - 1] < values[above] - value ? above - 1 : above;
}

/** @param {Scene} scene @param {Rule} rule @param {number} alpha */
export function bestPosition(scene, rule, alpha) {
  return rule.best[nearest(scene.alphas, alpha)];
}

/** @param {Scene} scene @param {Rule} rule @param {number} at @param {number} alpha */
export function metricsAt(scene, rule, at, alpha) {
  const distance = alpha * rule.wrongDistance[at] + (2 - alpha) * rule.cautiousDistance[at];
  return { wtie: distance / scene.rows, ha: 1 - rule.wrong[at] / scene.rows, hf: rule.hf[at] };
}

/** @param {Example} example @param {Rule} rule @param {number} at */
export function stairAt(example, rule, at) {
  const { stairs } = example.rules[rule.id];
  return stairs.findLast((stair) => stair.start <= rule.parameters[at]) ?? stairs[0];
}

/** The nodes from the root down to one. @param {Tree} tree @param {number} node */
export function lineage(tree, node) {
  const path = [node];
  while (path[0] > 0) path.unshift(tree.mainParents[path[0]]);
  return path;
}

/** @param {string} packed */
function unpack(packed) {
  const text = atob(packed);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Int32Array(bytes.buffer);
}

/**
 * For any position, the rows that stop at each node, and at or below it. Node v's three
 * outcomes are the cells from 3v.
 * @param {Tree} tree @param {NonNullable<Rule["stops"]>} stops
 */
export function stopCounter(tree, stops) {
  const [offsets, cells, changes] = [stops.offsets, stops.cells, stops.changes].map(unpack);
  const here = new Int32Array(3 * tree.names.length);
  const within = new Int32Array(here.length);
  /** @type {number[][]} */
  const ancestors = [];
  for (const [node, parents] of tree.parents.entries()) {
    ancestors.push([...new Set([node, ...parents.flatMap((parent) => ancestors[parent])])]);
  }
  let applied = 0;
  return (/** @type {number} */ position) => {
    const wanted = offsets[position + 1];
    for (; applied < wanted; applied++) here[cells[applied]] += changes[applied];
    for (; applied > wanted; applied--) here[cells[applied - 1]] -= changes[applied - 1];
    within.fill(0);
    for (let cell = 0; cell < here.length; cell++) {
      if (!here[cell]) continue;
      for (const above of ancestors[(cell / 3) | 0]) within[3 * above + (cell % 3)] += here[cell];
    }
    return { here, within };
  };
}

/** @typedef {ReturnType<ReturnType<typeof stopCounter>>} Counts */

/** @param {Int32Array} cells @param {number} node */
export function rowsAt(cells, node) {
  return cells[3 * node] + cells[3 * node + 1] + cells[3 * node + 2];
}
