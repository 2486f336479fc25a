// One row's way down, a line a step: two risks face each other, and the lighter wins.

import { disclosure, html, watcher, write } from "../display/dom.js";
import { pathNumbers } from "./path-numbers.js";
import { pathOf, stairAt } from "./lookup.js";
import { swatch } from "./words.js";

/** @import { Example, Moment, Panel, Rule, Scene, Stair } from "./types.js" */

/** The greatest risk of stopping fills this much of its side, so that the other can be seen to pass it. */
const LONGEST_STOP = 0.62;

/** @param {string} kind */
function sideOfStep(kind) {
  const [bar, decision] = [html("span", { class: "bar" }), html("span", { class: "decision" })];
  const element = html("div", { class: kind }, bar, decision);
  const fill = (/** @type {number} */ share) => (bar.style.width = `${100 * Math.min(share || 0, 1)}%`);
  return { element, decision, fill };
}

/** What the bars of a path mean. A rule that weighs no risks has one bar a step. @param {boolean} hasRisks */
function barHeadings(hasRisks) {
  const words = hasRisks ? { stop: "risk of stopping", go: "λ × risk of going on" } : { chance: "how likely it holds the truth" };
  return Object.entries(words).map(([kind, text]) => html("div", { class: kind }, text));
}

/**
 * @param {Scene} scene @param {Example} example @param {Rule} rule @param {number} node
 * @param {number} order Below 0 before the answer, and above 0 after it.
 */
function stepLine({ tree }, example, rule, node, order) {
  const { risks } = example.rules[rule.id];
  const [stop, go, chance] = ["stop", "go", "chance"].map(sideOfStep);
  const sides = node in risks ? [stop, go] : Object.keys(risks).length ? [] : [chance];
  const [lighter, heavier] = order < 0 ? [go, stop] : [stop, go];
  // An unlike row is stopped whatever its risks.
  if (order <= 0 && !example.isUnlike) {
    write(lighter.decision, order < 0 ? "↓" : "stop");
    lighter.element.title = order < 0 ? "The lighter risk: it goes on." : "The lighter risk: it stops.";
    heavier.element.classList.add("heavier");
  }
  chance.fill(example.nodes[node].mass);
  const unit = LONGEST_STOP / (Math.max(...Object.values(risks).map(([, stopping]) => stopping)) || 1);
  const weigh = (/** @type {number} */ weight) => {
    if (!(node in risks)) return;
    go.fill(weight * risks[node][0] * unit);
    stop.fill(risks[node][1] * unit);
  };

  const name = tree.names[node];
  const isTrue = example.trueNodes.includes(node);
  // Below a partial label, nobody knows.
  const isUnknown = example.truth === null || example.descent.includes(example.truth);
  const mark = isTrue ? " ✓" : isUnknown ? "" : " ✗";
  const element = html(
    "div",
    { class: "step", "data-order": Math.sign(order) },
    html("span", { title: name }, html("span", { "data-answer": order === 0 }, name), order === 0 ? "" : mark),
    order > 0 ? html("span", { class: "unreached" }, order === 1 && "not reached") : html("div", { class: "risks" }, ...sides.map((side) => side.element)),
  );
  return { element, weigh };
}

/** @param {HTMLElement} finder It chooses another row. @returns {Panel} */
export function riskPath(finder) {
  /** @type {ReturnType<typeof stepLine>[]} */
  let lines = [];
  const [rowChanged, stairChanged] = [watcher(), watcher()];
  const [heading, bars] = [html("h3", { class: "grow" }), html("div", { class: "risks" })];
  const [verdict, truth] = [html("span", { class: "verdict" }), html("span", { class: "truth" })];
  const photo = html("img", { class: "photo", alt: "The row’s picture" });
  const steps = html("div", { class: "steps", role: "group", "aria-label": "The steps down the tree", tabindex: 0 });
  const numbers = pathNumbers();

  /** @param {Scene} scene @param {Example} example @param {Rule} rule @param {Stair} stair */
  function showAnswer(scene, example, rule, stair) {
    const path = pathOf(scene.tree, example, stair.answer);
    const decided = path.indexOf(stair.answer);
    bars.replaceChildren(...barHeadings(Object.keys(example.rules[rule.id].risks).length > 0));
    lines = path.map((node, at) => stepLine(scene, example, rule, node, at - decided));
    verdict.replaceChildren(swatch(stair.outcome), stair.outcome === null ? scene.tree.names[stair.answer] : scene.outcomes[stair.outcome]);
    steps.replaceChildren(...lines.map((line) => line.element));
    // A long path scrolls, with the decision in sight.
    const { offsetTop, offsetHeight } = lines[Math.min(decided + 1, lines.length - 1)].element;
    steps.scrollTop = offsetTop + offsetHeight - steps.clientHeight;
  }

  /** @param {Moment} moment */
  function draw(moment) {
    const { scene, rule, position, example } = moment;
    if (!example) return;
    const stair = stairAt(example, rule, position);
    if (rowChanged(example)) {
      write(heading, (heading.title = example.title));
      truth.replaceChildren(...(example.truth === null ? [] : ["Truth: ", html("b", {}, scene.tree.names[example.truth])]));
      photo.hidden = !example.picture;
      if (example.picture) photo.src = example.picture;
    }
    if (stairChanged(stair)) showAnswer(scene, example, rule, stair);
    for (const line of lines) line.weigh(rule.parameters[position]);
    numbers.draw(moment);
  }

  const heads = html("div", { class: "step heads quiet" }, html("span"), bars);
  const story = html("div", { class: "story grow" }, heads, steps, html("div", { class: "line ending" }, verdict, truth));
  const element = html(
    "section",
    { class: "card row", "data-part": "path", "aria-label": "One row’s risk path" },
    html("div", { class: "line about" }, heading, disclosure(finder, "Another row"), disclosure(numbers.element, "Numbers")),
    finder,
    html("div", { class: "line way" }, photo, story),
    numbers.element,
  );
  return { element, draw };
}
