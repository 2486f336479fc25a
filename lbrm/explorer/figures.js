// WTIE, HA and HF against a baseline, and the same in a sentence.

import { html, watcher, write } from "../display/dom.js";
import { bestPosition, metricsAt, ruleOf } from "./lookup.js";
import { OUTCOME_COLOURS, counted, ofHundred } from "./words.js";

/** @import { Actions, Moment, Panel } from "./types.js" */

/** @type {["wtie" | "ha" | "hf", string, string][]} */
const METRICS = [
  ["wtie", "Error", "Steps in the tree from answer to truth, weighted by α and β. Lower is better."],
  ["ha", "Not wrong", "The share of answers that are true, however broad. Higher is better."],
  ["hf", "Overlap", "How much the answer’s path and the true path share. Higher is better."],
];

/** @param {Actions} actions @param {boolean} canSwitchRows @returns {Panel} */
export function figures({ settle }, canSwitchRows) {
  const sceneChanged = watcher();
  const sentence = html("p", { class: "sentence" });
  const shares = OUTCOME_COLOURS.map((colour) => html("span", { style: `background:var(${colour})` }));
  const tiles = METRICS.map(([metric, words, gloss]) => {
    const [value, gap] = [html("div", { class: "value", "data-metric": metric }), html("div", { class: "gap" })];
    const name = html("div", {}, words, html("span", { class: "quiet symbol" }, metric.toUpperCase()));
    return { metric, value, gap, element: html("div", { class: "tile", title: gloss }, name, value, gap) };
  });
  const baseline = html("select", { onchange: () => settle({ baseline: baseline.value }) });
  const onTest = html("input", {
    type: "checkbox",
    role: "switch",
    onchange: () => settle({ part: onTest.checked ? "test" : "validation", row: null, query: null }),
  });
  const rows = html("p", { class: "quiet" });

  /** @param {Moment} moment */
  function draw({ scene, view, rule, position }) {
    if (sceneChanged(scene)) {
      /** @type {Record<string, string>} */
      const glosses = { std: " (never stops)", "rej-rt": " (says nothing)" };
      const options = scene.rules.map(({ id, title }) => html("option", { value: id }, title + (glosses[id] ?? " at its best")));
      baseline.replaceChildren(...options);
      const purpose = scene.part === "test" ? "kept for the final check" : "kept for tuning";
      write(rows, `On ${counted(scene.rows)} ${scene.part} rows, ${purpose}.`);
    }
    baseline.value = view.baseline;
    onTest.checked = view.part === "test";

    const [wrong, cautious] = [rule.wrong[position], rule.cautious[position]];
    const counts = [scene.rows - wrong - cautious, cautious, wrong];
    const [exact, broader, mistaken] = ofHundred(counts);
    const are = (/** @type {number} */ count) => `${count} ${count === 1 ? "is" : "are"}`;
    const get = `${broader} ${broader === 1 ? "gets" : "get"}`;
    write(sentence, `Of 100 ${scene.noun}, ${are(exact)} named exactly, ${get} a broader answer and ${are(mistaken)} wrong.`);
    shares.forEach((share, outcome) => (share.style.flexGrow = String(counts[outcome])));

    const other = ruleOf(scene, view.baseline);
    const own = metricsAt(scene, rule, position, view.alpha);
    const theirs = metricsAt(scene, other, bestPosition(scene, other, view.alpha), view.alpha);
    for (const { metric, value, gap } of tiles) {
      const difference = own[metric] - theirs[metric];
      const size = Math.abs(difference).toFixed(3);
      const verdict = difference < 0 === (metric === "wtie") ? "better" : "worse";
      write(value, own[metric].toFixed(3));
      write(gap, Number(size) ? `${size} ${verdict}` : "the same");
      gap.dataset.verdict = Number(size) ? verdict : "";
    }
  }

  const element = html(
    "section",
    { class: "card", "aria-label": "How it does" },
    sentence,
    html("div", { class: "shares" }, ...shares),
    html("div", { class: "tiles" }, ...tiles.map((tile) => tile.element)),
    html("label", { class: "line" }, html("span", { class: "grow" }, "than"), baseline),
    rows,
    canSwitchRows && html("label", { class: "line" }, onTest, "Show the test rows"),
  );
  return { element, draw };
}
