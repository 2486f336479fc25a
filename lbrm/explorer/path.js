// One row's way down: probabilities, risks and the decision at each node.

import { html, watcher, write } from "../display/dom.js";
import { bestPosition, lineage, stairAt } from "./lookup.js";
import { OUTCOMES, brief, percent, swatch } from "./words.js";

/** @import { Example, Moment, Panel, Rule, Stair, Tree } from "./types.js" */

/** @param {Node | string} label @param {string} colour */
function meter(label, colour) {
  const [bar, value] = [html("span", { style: `background:${colour}` }), html("span")];
  const element = html("div", { class: "meter" }, html("span", {}, label), value, html("div", { class: "shares" }, bar));
  /** @param {number} share @param {string} text */
  const set = (share, text) => {
    bar.style.width = `${100 * Math.min(share || 0, 1)}%`;
    write(value, text);
  };
  return { element, set };
}

/** @param {NonNullable<Example["picture"]>} picture */
function photo({ width, pixels }) {
  const canvas = html("canvas", { class: "photo", width, height: pixels.length / width, role: "img", "aria-label": "The row’s picture" });
  const greys = Uint8ClampedArray.from(pixels.flatMap((value) => [255 - value, 255 - value, 255 - value, 255]));
  canvas.getContext("2d")?.putImageData(new ImageData(greys, width), 0, 0);
  return canvas;
}

/** @param {Tree} tree @param {Example} example */
function about(tree, { title, picture, facts, truth }) {
  const truePath = lineage(tree, truth).map((node) => tree.names[node]);
  const details = html(
    "div",
    {},
    html("h3", {}, title),
    html("p", { class: "quiet" }, facts.map(([name, value]) => `${name}: ${value || "missing"}`).join(" · ")),
    html("p", {}, "The truth (✓): ", html("b", {}, truePath.slice(truth ? 1 : 0).join(" › "))),
  );
  return html("div", { class: "line about" }, picture && photo(picture), details);
}

/** @param {Tree} tree @param {Example} example @param {Rule} rule @param {Stair} stair @param {number} node */
function stepCard(tree, example, rule, stair, node) {
  const { mass, reach, children, hidden } = example.nodes[node];
  const named = (/** @type {number} */ each) => (example.trueNodes.includes(each) ? "✓ " : "") + tree.names[each];
  const order = stair.path.indexOf(node) - stair.path.indexOf(stair.answer);
  const decision = order < 0 ? "Goes on →" : order > 0 ? "Not reached" : children.length ? "Stops here" : "The answer";
  const choices = children.map(([child, share]) => {
    const { element, set } = meter(named(child), stair.path.includes(child) ? "var(--accent)" : "var(--faint)");
    set(share, percent(share));
    element.title = tree.names[child];
    return element;
  });
  const risks = example.rules[rule.id].risks[node];
  const sides = [
    meter(html("span", {}, "Risk of going on, λ·R", html("sup", {}, "M")), "var(--wrong)"),
    meter(html("span", {}, "Risk of stopping, R", html("sup", {}, "G")), "var(--cautious)"),
  ];
  const element = html(
    "div",
    { class: "step", "data-order": Math.sign(order) },
    html("b", {}, named(node)),
    html("p", { class: "quiet" }, `${percent(mass)} likely to hold the truth` + (reach === null ? "" : `, ${percent(reach)} to be reached`)),
    ...choices,
    hidden > 0 && html("p", { class: "quiet" }, `and ${hidden} more`),
    html("div", { class: "grow" }),
    risks ? html("div", { class: "risks" }, ...sides.map((side) => side.element)) : null,
    html("div", { class: "decision" }, decision),
  );
  const weigh = (/** @type {number} */ weight) => {
    const weighed = risks ? [weight * risks[0], risks[1]] : [];
    weighed.forEach((risk, at) => sides[at].set(risk / Math.max(...weighed), brief(risk)));
  };
  return { element, weigh };
}

/** @param {Tree} tree @param {string} label @param {Stair} stair @param {boolean} current */
function chip(tree, label, stair, current) {
  const attributes = { class: "chip", title: OUTCOMES[stair.outcome], "aria-current": String(current) };
  return html("span", attributes, html("span", { class: "quiet" }, `${label} `), swatch(stair.outcome), tree.names[stair.answer]);
}

/** @returns {Panel} */
export function riskPath() {
  /** @type {ReturnType<typeof stepCard>[]} */
  let cards = [];
  const [rowChanged, stairChanged, othersChanged] = [watcher(), watcher(), watcher()];
  const [row, verdict, steps] = [html("div"), html("p", { class: "verdict" }), html("div", { class: "steps" })];
  const [changes, others] = [html("div", { class: "line wrap" }), html("div", { class: "line wrap" })];

  /** @param {Moment} moment */
  function draw({ scene, view, rule, position, example }) {
    if (!example) return;
    const { tree } = scene;
    const stair = stairAt(example, rule, position);
    if (rowChanged(example)) row.replaceChildren(about(tree, example));
    if (stairChanged(stair)) {
      const answer = html("b", { "data-answer": true }, tree.names[stair.answer]);
      verdict.replaceChildren(swatch(stair.outcome), `${rule.title} answers `, answer, `, which is ${OUTCOMES[stair.outcome]}. ${stair.reason}`);
      cards = stair.path.map((node) => stepCard(tree, example, rule, stair, node));
      steps.replaceChildren(...cards.map((card) => card.element));
      const { stairs } = example.rules[rule.id];
      const spans = stairs.map((each) => chip(tree, `from ${brief(each.start)}`, each, each === stair));
      changes.replaceChildren(...(rule.parameters.length > 1 ? [`As ${rule.symbol} grows:`, ...spans] : []));
    }
    for (const card of cards) card.weigh(rule.parameters[position]);
    const rivals = scene.rules.filter((each) => each.shown && each !== rule);
    const theirs = rivals.map((each) => stairAt(example, each, bestPosition(scene, each, view.alpha)));
    if (othersChanged(...theirs)) {
      others.replaceChildren("The baselines, at their best:", ...rivals.map((each, at) => chip(tree, each.title, theirs[at], false)));
    }
  }

  return { element: html("div", { class: "path" }, row, verdict, steps, changes, others), draw };
}
