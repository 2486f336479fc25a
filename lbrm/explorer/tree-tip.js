// What the tree says of the node or the dot that is pointed at.

import { html } from "../display/dom.js";
import { total } from "./layout.js";
import { counted, swatch } from "./words.js";

/** @import { Dot } from "./dots.js" */
/** @import { Place } from "./layout.js" */
/** @import { Tree, TreeScene } from "./types.js" */

const NARROWEST_TIP = 220;

/** @param {Tree} tree @param {Place} place */
export function nameOfPlace(tree, { nodes }) {
  return tree.names[nodes[0]] + (nodes.length > 1 ? ` and ${counted(nodes.length - 1)} more` : "");
}

/** A node's tip takes the heading's line, where it covers none of the tree. A dot's floats to its left. */
export function treeTip() {
  const element = html("div", { class: "tip", role: "status", hidden: true });

  /** @param {string} kind @param {string} style @param {(Node | string | false)[]} parts */
  function show(kind, style, parts) {
    Object.assign(element, { hidden: false, className: `tip ${kind}` });
    element.style.cssText = style;
    element.replaceChildren(...parts.filter((part) => part !== false));
  }

  /** @param {TreeScene} scene @param {Place} place @param {{stopping: number[], reaching: number}} counts */
  function ofPlace({ tree, outcomes }, place, { stopping, reaching }) {
    const parents = place.nodes.length > 1 ? [] : tree.parents[place.nodes[0]].map((parent) => tree.names[parent]);
    const name = nameOfPlace(tree, place) + (parents.length > 1 ? `, under ${parents.join(" and ")}` : "");
    const [here, further] = [total(stopping), reaching - total(stopping)];
    show("of-node", "", [
      html("b", {}, name),
      html("span", {}, `${counted(here)} ${here === 1 ? "stops" : "stop"} here`),
      ...stopping.map((count, outcome) => count > 0 && html("span", {}, swatch(outcome), `${counted(count)} ${outcomes[outcome]}`)),
      further > 0 && html("span", { class: "quiet" }, `${counted(further)} ${further === 1 ? "goes" : "go"} further`),
    ]);
  }

  /** @param {TreeScene} scene @param {Dot} dot @param {{width: number, height: number}} size Of the canvas. */
  function ofDot({ tree, outcomes, sample }, { index, stair, x, y }, { width, height }) {
    const side = x > NARROWEST_TIP ? `right:${width - x + 8}px` : `left:0;max-width:${NARROWEST_TIP}px`;
    const level = y > height / 2 ? `bottom:${height - y + 8}px` : `top:${y + 8}px`;
    const answer = html("div", {}, swatch(stair.outcome), `${tree.names[stair.node]}: ${outcomes[stair.outcome]}`);
    const truth = sample.truths[index] ?? stair.node;
    const words = [html("b", {}, sample.titles[index]), answer, truth !== stair.node && html("div", { class: "quiet" }, `Truly ${tree.names[truth]}`)];
    show("of-row", `${side};${level}`, [Boolean(sample.pictures[index]) && html("img", { src: sample.pictures[index], alt: "" }), html("div", {}, ...words)]);
  }

  return { element, ofPlace, ofDot };
}
