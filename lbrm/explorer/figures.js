// The outcomes in a sentence; and WTIE, HA and HF against a baseline.

import { disclosure, html, watcher, write } from "../display/dom.js";
import { figure, percent } from "../display/numbers.js";
import { ruleOptions } from "./controls.js";
import { bestPosition, metricsAt, nearest, pricesOf, ruleOf } from "./lookup.js";
import { OUTCOME_COLOURS, countOf } from "./words.js";

/** @import { Actions, Metric, Moment, Panel } from "./types.js" */

/** @type {[Metric, string, string][]} */
const METRICS = [
  ["cost", "Cost", "The mean price of a row. Lower is better."],
  ["automated", "Automated", "The share of rows that no person has to finish."],
  ["wtie", "Error", "Steps in the tree from answer to truth, weighted by α and β. Lower is better."],
  ["ha", "Not wrong", "The share of answers that are true, however broad. Higher is better."],
  ["hf", "Overlap", "How much the answer’s path and the true path share. Higher is better."],
];

/** @param {Metric} metric */
export const glossOf = (metric) => METRICS.find(([each]) => each === metric)?.[2] ?? "";

const PRICED = ["cost", "automated"];

/** The sentence ends with the four outcomes' numbers, in their order. Each gets its colour.
 * @param {string} sentence */
function withColours(sentence) {
  const parts = sentence.split(/([<>]?\d+(?:\.\d+)?)/);
  const first = parts.length - 2 * OUTCOME_COLOURS.length;
  return parts.map((part, at) => {
    const colour = OUTCOME_COLOURS[(at - first) / 2];
    return colour ? html("b", { style: `--outcome:var(${colour})` }, part) : part;
  });
}

/** @returns {Panel} */
export function outcomeSentence() {
  // The longest sentence lies unseen under the present one, so that nothing jumps as they change.
  const [sentence, longest] = [html("p", { class: "sentence" }), html("p", { class: "longest" })];
  const [ruleChanged, wordsChanged] = [watcher(), watcher()];
  const shares = OUTCOME_COLOURS.map((colour) => html("span", { style: `background:var(${colour})` }));

  /** @param {Moment} moment */
  function draw({ rule, position }) {
    if (rule.sentences) {
      if (ruleChanged(rule)) longest.dataset.text = rule.sentences.reduce((a, b) => (a.length > b.length ? a : b));
      if (wordsChanged(rule.sentences[position])) sentence.replaceChildren(...withColours(rule.sentences[position]));
    }
    shares.forEach((share, outcome) => (share.style.flexGrow = String(rule.counts[position][outcome])));
  }

  return { element: html("div", { class: "outcomes" }, longest, sentence, html("div", { class: "shares" }, ...shares)), draw };
}

/** Why a rule names no row exactly even at its best. It is empty if it names any. @returns {Panel} */
export function whyNoneIsNamed() {
  const element = html("p", { class: "why" });

  /** @param {Moment} moment */
  function draw({ scene, view, rule }) {
    const [exact] = rule.counts[bestPosition(scene, rule, view)];
    element.hidden = exact > 0 || rule.parameters.length === 1;
    if (element.hidden) return;
    const wrong = 1 - metricsAt(ruleOf(scene, scene.neverStops), 0, view).ha;
    const advice = wrong > 0.5 ? " Check that the label holds the classes alone, and that each has enough rows." : "";
    write(element, `Made to guess, the model is wrong on ${percent(wrong)} of these rows. At these costs it is best to name none exactly.${advice}`);
  }

  return { element, draw };
}

/** @param {Actions} actions @param {boolean} canSwitchRows @returns {Panel} */
export function figures({ settle }, canSwitchRows) {
  const sceneChanged = watcher();
  const tiles = METRICS.map(([metric, words, gloss]) => {
    const [value, gap] = [html("div", { class: "value", "data-metric": metric }), html("span", { class: "gap" })];
    const symbol = html("span", { class: "quiet symbol" }, PRICED.includes(metric) ? "" : metric.toUpperCase());
    const name = html("div", {}, words, symbol);
    return { metric, symbol, value, gap, element: html("div", { class: "tile", title: gloss }, name, html("div", { class: "line tight" }, value, gap)) };
  });
  const baseline = html("select", { class: "grow", onchange: () => settle({ baseline: baseline.value }) });
  const onTest = html("input", {
    type: "checkbox",
    role: "switch",
    onchange: () => settle({ part: onTest.checked ? "test" : "validation", row: null, query: null }),
  });
  const [rows, rival, verdict] = [html("span"), html("span", { class: "rival" }), html("p", { class: "claim" })];

  /** @param {Moment} moment */
  function draw({ scene, view, rule, position }) {
    if (sceneChanged(scene)) {
      baseline.replaceChildren(...ruleOptions(scene.rules));
      write(tiles[0].symbol, `${scene.prices?.currency || "of"} a row`);
      write(rows, countOf(scene.rows, `${scene.part} row`));
      rows.title = scene.part === "test" ? "They are kept for the final check." : "They are kept for tuning.";
    }
    baseline.value = view.baseline;
    onTest.checked = view.part === "test";

    const other = ruleOf(scene, view.baseline);
    write(rival, ` (against “${other.name}”)`);
    const own = metricsAt(rule, position, view);
    const theirs = metricsAt(other, bestPosition(scene, other, view), view);
    const inMoney = Boolean(pricesOf(scene, view));
    for (const { metric, value, gap, element } of tiles) {
      element.hidden = metric !== "ha" && PRICED.includes(metric) !== inMoney;
      if (element.hidden) continue;
      // Only the verdict below may say "better": it has rows that tuned nothing, and a margin.
      const [ours, its] = [own[metric], theirs[metric]].map((each) => figure(each, each < 100 ? 3 : 0));
      write(value, ours);
      write(gap, `(${its})`);
    }
    const { verdicts } = scene;
    const samePrices = String(verdicts.prices) === String(view.money ? [view.wrong, view.review] : null);
    const isKnown = verdicts.rule === view.rule && verdicts.baseline === view.baseline && samePrices;
    write(verdict, (isKnown && verdicts.sentences[nearest(scene.alphas, view.alpha)]) || "");
  }

  const comparison = html(
    "div",
    { class: "options" },
    verdict,
    html("label", { class: "line", title: "The other rule is at its best." }, "Against", baseline),
    canSwitchRows && html("label", { class: "line tight" }, onTest, "Show the test rows"),
  );
  const element = html(
    "section",
    { class: "card results", "aria-label": "How it does" },
    html("div", { class: "tiles" }, ...tiles.map((tile) => tile.element)),
    html("div", { class: "line small" }, html("span", { class: "quiet grow scope" }, rows, rival), disclosure(comparison, "Verdict")),
    comparison,
  );
  return { element, draw };
}
