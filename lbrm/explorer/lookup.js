// Reading the precomputed scene. No rule is applied here.

import { bytesOf } from "../display/page.js";

export const [RIGHT, CAUTIOUS, SILENT, WRONG] = [0, 1, 2, 3];
export const OUTCOMES = [RIGHT, CAUTIOUS, SILENT, WRONG];

/** @import { Example, Metric, Rule, Scene, Tree, View } from "./types.js" */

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

/** The price sliders' positions, while the view counts in money and the scene can.
 * @param {Scene} scene @param {View} view */
export function pricesOf(scene, view) {
  return view.money ? scene.prices : null;
}

/** @param {Scene} scene @param {Rule} rule @param {View} view */
export function bestPosition(scene, rule, view) {
  const prices = pricesOf(scene, view);
  if (prices && rule.money) return rule.money.best[nearest(prices.wrong, view.wrong)][nearest(prices.review, view.review)];
  return rule.best[nearest(scene.alphas, view.alpha)];
}

/** @param {Rule} rule @param {number} at @param {View} view @returns {Record<Metric, number>} */
export function metricsAt(rule, at, { alpha, wrong, review }) {
  const rows = rule.counts[at].reduce((sum, count) => sum + count); // weighted, if they have weights
  const distance = alpha * rule.wrongDistance[at] + (2 - alpha) * rule.cautiousDistance[at];
  const { money } = rule;
  return {
    wtie: distance / rows,
    ha: 1 - rule.counts[at][WRONG] / rows,
    hf: rule.hf[at],
    cost: money ? (wrong * money.wrong[at] + review * money.reviews[at] + money.fixed[at]) / rows : NaN,
    automated: money ? money.automated[at] : NaN,
  };
}

/** @param {Example} example @param {Pick<Rule, "id" | "parameters">} rule @param {number} at */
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

/** The row's way down to a leaf, if the answer lies on it; otherwise the way to the answer.
 * @param {Tree} tree @param {Example} example @param {number} answer */
export function pathOf(tree, { descent }, answer) {
  return descent.includes(answer) ? descent : lineage(tree, answer);
}

/** @param {string} packed */
export function unpack(packed) {
  return new Int32Array(bytesOf(packed).buffer);
}

/**
 * For any position, the rows that stop at each node. Node v's outcomes are the cells from 4v.
 * @param {Tree} tree @param {NonNullable<Rule["stops"]>} stops
 */
export function stopCounter(tree, stops) {
  const [offsets, cells, changes] = [stops.offsets, stops.cells, stops.changes].map(unpack);
  const here = new Int32Array(OUTCOMES.length * tree.names.length);
  let applied = 0;
  return (/** @type {number} */ position) => {
    const wanted = offsets[position + 1];
    for (; applied < wanted; applied++) here[cells[applied]] += changes[applied];
    for (; applied > wanted; applied--) here[cells[applied - 1]] -= changes[applied - 1];
    return here;
  };
}

/** @param {number} node @param {number} outcome */
export function cellOf(node, outcome) {
  return OUTCOMES.length * node + outcome;
}
