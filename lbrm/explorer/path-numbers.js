// What lies behind a risk path: its risks and probabilities, and the answers at other settings.

import { html, watcher, write } from "../display/dom.js";
import { percent } from "../display/numbers.js";
import { bestPosition, lineage, pathOf, stairAt } from "./lookup.js";
import { brief, swatch } from "./words.js";

/** @import { Example, Moment, Panel, Rule, Scene, Stair, Tree } from "./types.js" */

/** @param {number} risk */
function riskInWords(risk) {
  if (risk > 0 && risk < 0.001) return "<0.001";
  return risk >= 10_000 ? ">9999" : brief(risk, risk < 0.1 ? 2 : 3);
}

/** @param {Tree} tree @param {Example} example */
function truthAndFacts(tree, { id, facts, truth }) {
  const truePath = truth === null ? [] : lineage(tree, truth).map((node) => tree.names[node]);
  const values = [id, ...facts.map(([name, value]) => `${name}: ${value || "missing"}`)].filter(Boolean).join(" · ");
  return [
    html("p", { hidden: truth === null }, "The truth (✓): ", html("b", {}, truePath.slice(truth ? 1 : 0).join(" › "))),
    html("p", { class: "quiet" }, values),
  ];
}

/** @param {Tree} tree @param {Example} example @param {Rule} rule @param {number} node */
function tableLine(tree, example, rule, node) {
  const { mass, reach, children } = example.nodes[node];
  const named = (/** @type {number} */ each) => tree.names[each] + (example.trueNodes.includes(each) ? " ✓" : "");
  const risks = example.rules[rule.id].risks[node];
  const goingOn = html("td");
  const element = html(
    "tr",
    {},
    html("td", {}, named(node)),
    html("td", {}, percent(mass) + (reach === null ? "" : `, ${percent(reach)} to be reached`)),
    html("td", {}, risks ? riskInWords(risks[1]) : ""),
    goingOn,
    html("td", {}, children.map(([child, share]) => `${named(child)} ${percent(share)}`).join(" · ")),
  );
  return { element, weigh: (/** @type {number} */ weight) => risks && write(goingOn, riskInWords(weight * risks[0])) };
}

/** @param {Scene} scene @param {string} label @param {Stair} stair @param {boolean} current */
function chip({ tree, outcomes }, label, { answer, outcome }, current) {
  const attributes = { class: "chip", title: outcome !== null && outcomes[outcome], "aria-current": String(current) };
  return html("span", attributes, html("span", { class: "quiet" }, `${label} `), swatch(outcome), tree.names[answer]);
}

/** @returns {Panel} */
export function pathNumbers() {
  /** @type {ReturnType<typeof tableLine>[]} */
  let lines = [];
  const [stairChanged, othersChanged] = [watcher(), watcher()];
  const [reason, body, truth] = [html("p"), html("tbody"), html("div")];
  const [changes, others] = [html("div", { class: "line wrap changes" }), html("div", { class: "line wrap" })];

  /** @param {Scene} scene @param {Example} example @param {Rule} rule @param {Stair} stair */
  function showAnswer(scene, example, rule, stair) {
    const { children, isLastNamed } = example.nodes[stair.answer];
    let because = isLastNamed ? "the model names no class below it" : rule.stopsBecause;
    if (example.isUnlike) because = "it is unlike the training rows, and is left to a person";
    write(reason, children.length || isLastNamed ? `It stops because ${because}.` : "Nothing on the way made the rule stop.");
    lines = pathOf(scene.tree, example, stair.answer).map((node) => tableLine(scene.tree, example, rule, node));
    body.replaceChildren(...lines.map((line) => line.element));
    truth.replaceChildren(...truthAndFacts(scene.tree, example));
    const chips = example.rules[rule.id].stairs.map((each) => chip(scene, `from ${each.from}`, each, each === stair));
    changes.replaceChildren(...(rule.parameters.length > 1 ? [`As ${rule.symbol} grows:`, ...chips] : []));
  }

  /** @param {Moment} moment */
  function draw({ scene, view, rule, position, example }) {
    if (!example) return;
    const stair = stairAt(example, rule, position);
    if (stairChanged(stair)) showAnswer(scene, example, rule, stair);
    for (const line of lines) line.weigh(rule.parameters[position]);
    const rivals = scene.rules.filter((each) => each.isMainRival && each !== rule);
    const theirs = rivals.map((each) => stairAt(example, each, bestPosition(scene, each, view)));
    if (othersChanged(...theirs)) others.replaceChildren("At their best:", ...rivals.map((each, at) => chip(scene, each.title, theirs[at], false)));
  }

  const headings = ["Step", "Holds the truth", "Risk of stopping", "λ × risk of going on", "What may come next"];
  const table = html("table", {}, html("thead", {}, html("tr", {}, ...headings.map((words) => html("th", {}, words)))), body);
  return { element: html("div", { class: "options numbers" }, reason, table, truth, changes, others), draw };
}
