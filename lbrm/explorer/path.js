// One row's way down: its answer, and at each node the two risks, the decision and what may come next.

import { html, watcher, write } from "../display/dom.js";
import { percent } from "../display/numbers.js";
import { bestPosition, lineage, pathOf, stairAt } from "./lookup.js";
import { brief, swatch } from "./words.js";

/** @import { Example, Moment, Panel, Rule, Scene, Stair, Tree } from "./types.js" */

/** @param {string} label @param {string} colour */
function meter(label, colour) {
  const [bar, value] = [html("span", { style: `background:${colour}` }), html("span")];
  const element = html("div", { class: "meter" }, html("span", { title: label }, label), value, html("div", { class: "shares" }, bar));
  /** @param {number} share @param {string} text */
  const set = (share, text) => {
    bar.style.width = `${100 * Math.min(share || 0, 1)}%`;
    write(value, text);
  };
  return { element, set };
}

/** @param {number} risk */
function riskInWords(risk) {
  if (risk > 0 && risk < 0.001) return "<0.001";
  return risk >= 10_000 ? ">9999" : brief(risk, risk < 0.1 ? 2 : 3);
}

/** @param {Tree} tree @param {Example} example */
function about(tree, { id, facts, truth }) {
  const truePath = truth === null ? [] : lineage(tree, truth).map((node) => tree.names[node]);
  const values = [id, ...facts.map(([name, value]) => `${name}: ${value || "missing"}`)].filter(Boolean).join(" · ");
  return [
    html("span", { hidden: truth === null }, "The truth (✓): ", html("b", {}, truePath.slice(truth ? 1 : 0).join(" › "))),
    html("span", { class: "quiet facts grow", title: values }, values),
  ];
}

/** @param {Tree} tree @param {Example} example @param {Rule} rule @param {number[]} path @param {number} answer @param {number} node */
function stepCard(tree, example, rule, path, answer, node) {
  const { mass, reach, children } = example.nodes[node];
  const named = (/** @type {number} */ each) => (example.trueNodes.includes(each) ? "✓ " : "") + tree.names[each];
  const order = path.indexOf(node) - path.indexOf(answer);
  const decision = order < 0 ? "Goes on →" : order > 0 ? "Not reached" : children.length ? "Stops here" : "The answer";
  const choices = children.map(([child, share]) => {
    const { element, set } = meter(named(child), path.includes(child) ? "var(--accent)" : "var(--faint)");
    set(share, percent(share));
    return element;
  });
  const risks = example.rules[rule.id].risks[node];
  const sides = [meter("λ × risk to go on", "var(--wrong)"), meter("Risk to stop", "var(--cautious)")];
  const chance = html("span", { class: "quiet", title: "How likely it is to hold the truth" }, percent(mass));
  const element = html(
    "div",
    { class: "step", "data-order": Math.sign(order) },
    html("div", { class: "line tight" }, html("b", { class: "grow", title: tree.names[node] }, named(node)), chance),
    html("div", { class: "risks" }, ...(risks ? sides.map((side) => side.element) : [])),
    html("div", { class: "decision" }, decision),
    ...choices,
    reach !== null && html("p", { class: "quiet" }, `${percent(reach)} to be reached`),
  );
  const weigh = (/** @type {number} */ weight) => {
    const weighed = risks ? [weight * risks[0], risks[1]] : [];
    weighed.forEach((risk, at) => sides[at].set(risk / Math.max(...weighed), riskInWords(risk)));
  };
  return { element, weigh };
}

/** @param {Scene} scene @param {string} label @param {Stair} stair @param {boolean} current */
function chip({ tree, outcomes }, label, { answer, outcome }, current) {
  const attributes = { class: "chip", title: outcome !== null && outcomes[outcome], "aria-current": String(current) };
  return html("span", attributes, html("span", { class: "quiet" }, `${label} `), swatch(outcome), tree.names[answer]);
}

/** @returns {Panel} */
export function riskPath() {
  /** @type {ReturnType<typeof stepCard>[]} */
  let cards = [];
  const [rowChanged, stairChanged, othersChanged] = [watcher(), watcher(), watcher()];
  const [heading, verdict, reason] = [html("h3"), html("p", { class: "verdict" }), html("p", { class: "quiet reason" })];
  const photo = html("img", { class: "photo", alt: "The row’s picture" });
  const steps = html("div", { class: "steps", role: "group", "aria-label": "The steps down the tree", tabindex: 0 });
  const [truth, changes, others] = [html("div", { class: "line truth" }), html("div", { class: "line wrap grow" }), html("div", { class: "line wrap" })];
  const rivalry = html("details", {}, html("summary", {}, "Other rules, at their best"), others);

  /** @param {Scene} scene @param {Example} example @param {Rule} rule @param {Stair} stair */
  function showAnswer(scene, example, rule, stair) {
    const { tree } = scene;
    const [path, name] = [pathOf(tree, example, stair.answer), tree.names[stair.answer]];
    const outcome = stair.outcome === null ? "" : `: ${scene.outcomes[stair.outcome]}`;
    verdict.replaceChildren(swatch(stair.outcome), "Answers ", html("b", { "data-answer": true, title: name }, name), html("span", {}, outcome));
    const stops = example.nodes[stair.answer].children.length > 0;
    const because = example.isUnlike ? "it is unlike the training rows, and is left to a person" : rule.stopsBecause;
    write(reason, stops ? `It stops because ${because}.` : "Nothing on the way made the rule stop.");
    cards = path.map((node) => stepCard(tree, example, rule, path, stair.answer, node));
    steps.replaceChildren(...cards.map((card) => card.element));
    const chips = example.rules[rule.id].stairs.map((each) => chip(scene, `from ${each.from}`, each, each === stair));
    changes.replaceChildren(...(rule.parameters.length > 1 ? [`As ${rule.symbol} grows:`, ...chips] : []));
    // A long path scrolls, with the decision in sight.
    const decided = cards[path.indexOf(stair.answer)].element;
    steps.scrollLeft = decided.offsetLeft + decided.offsetWidth - steps.clientWidth;
  }

  /** @param {Moment} moment */
  function draw({ scene, view, rule, position, example }) {
    if (!example) return;
    const stair = stairAt(example, rule, position);
    if (rowChanged(example)) {
      write(heading, (heading.title = example.title));
      truth.replaceChildren(...about(scene.tree, example));
      photo.hidden = !example.picture;
      if (example.picture) photo.src = example.picture;
    }
    if (stairChanged(stair)) showAnswer(scene, example, rule, stair);
    for (const card of cards) card.weigh(rule.parameters[position]);
    const rivals = scene.rules.filter((each) => each.isMainRival && each !== rule);
    const theirs = rivals.map((each) => stairAt(example, each, bestPosition(scene, each, view)));
    if (othersChanged(...theirs)) others.replaceChildren(...rivals.map((each, at) => chip(scene, each.name, theirs[at], false)));
  }

  const element = html(
    "div",
    { class: "path" },
    html("div", { class: "line about" }, heading, verdict),
    html("div", { class: "line way" }, photo, steps),
    reason,
    truth,
    html("div", { class: "line wrap last" }, changes, rivalry),
  );
  return { element, draw };
}
