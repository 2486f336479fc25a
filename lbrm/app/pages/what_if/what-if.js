// Sliders that weight strata of the held-out rows. Totals are linear in those weights, so the
// figures follow the thumb; Python hears of a release, and then retunes exactly.

import { html, write } from "../../../display/dom.js";
import { figure, percent } from "../../../display/numbers.js";
import { OUTCOME_COLOURS, countOf, swatch } from "../../../explorer/words.js";

/**
 * @typedef {object} Control
 * @property {string} label
 * @property {string[]} values What each position is called.
 * @property {number[][]} factors For each position, what it multiplies each stratum by.
 * @property {number} position
 * @property {number[] | null} strata Those whose share of the rows is shown beside it.
 *
 * @typedef {object} Setting Weighted sums, by stratum.
 * @property {string} title
 * @property {number[]} validation The loss.
 * @property {number[][]} test The rows with each outcome, and then the loss.
 *
 * @typedef {object} Board
 * @property {string} id Changes when the sliders must be made anew.
 * @property {Control[]} controls
 * @property {{id: string, name: string, settings: Setting[]}[]} policies Each takes its best setting.
 * @property {number[]} squares Each stratum's sum of squared weights.
 * @property {string} sentence With gaps, such as {present}.
 * @property {string} promise
 * @property {string} loss
 * @property {string[]} outcomes
 */

/** @type {WeakMap<ParentNode, {id: string, element: Element, update: (board: Board, report: (positions: number[]) => void) => void}>} */
const boards = new WeakMap();

/** @param {number[]} values */
const sum = (values) => values.reduce((total, value) => total + value, 0);

/** @param {number[]} factors @param {number[]} values */
const weighted = (factors, values) => sum(values.map((value, stratum) => factors[stratum] * value));

/** Of tied settings, the first. @param {Setting[]} settings @param {number[]} factors */
function best(settings, factors) {
  const losses = settings.map(({ validation }) => weighted(factors, validation));
  const least = Math.min(...losses);
  return settings[losses.findIndex((loss) => loss <= least * (1 + 1e-9))];
}

/** @param {Board} board @param {number[]} positions */
function figures({ controls, policies, squares }, positions) {
  const factors = squares.map((_, stratum) => controls.reduce((product, control, at) => product * control.factors[positions[at]][stratum], 1));
  const sizes = policies[0].settings[0].test.map((sums, stratum) => factors[stratum] * sum(sums.slice(0, -1)));
  const rows = sum(sizes);
  const results = policies.map(({ id, name, settings }) => {
    const { title, test } = best(settings, factors);
    const means = test[0].map((_, column) => weighted(factors, test.map((sums) => sums[column])) / rows);
    return { id, name, title, outcomes: means.slice(0, -1), loss: figure(means[means.length - 1]) };
  });
  const effectiveRows = rows ** 2 / weighted(factors.map((factor) => factor ** 2), squares);
  return { rows, shares: sizes.map((size) => size / rows), effectiveRows, results };
}

/** @param {Board} board @param {ReturnType<typeof figures>} found */
function chart({ loss, outcomes: words }, { results, effectiveRows }) {
  const bars = results.flatMap(({ id, name, title, outcomes, loss }) => [
    html("div", { class: "name" }, html("b", {}, name), html("div", { class: "quiet" }, title)),
    html(
      "div",
      { class: "outcomes", role: "img", "aria-label": outcomes.map((share, at) => `${percent(share)} ${words[at]}`).join(", ") },
      ...outcomes.map((share, at) =>
        html("span", { style: `width:${100 * share}%;--fill:var(${OUTCOME_COLOURS[at]})` }, share >= 0.06 && percent(share)),
      ),
    ),
    html("b", { class: "loss", "data-policy": id }, loss),
  ]);
  const key = html("div", { class: "line wrap legend" }, ...words.map((each, at) => html("span", {}, swatch(at), each)));
  const size = `The test rows count as ${countOf(effectiveRows, "row")} of equal weight.`;
  return [html("span", { class: "name" }), key, html("span", { class: "quiet" }, loss), ...bars, html("span", { class: "name" }), html("span", { class: "quiet" }, size)];
}

/** @param {ParentNode} parent @param {Board} board */
function mount(parent, board) {
  const positions = board.controls.map(({ position }) => position);
  const [sentence, promise, bars] = [html("p", { class: "answer" }), html("p", { class: "promise" }), html("div", { class: "bars" })];
  const outputs = board.controls.map(() => html("output"));
  /** @type {(positions: number[]) => void} */
  let report;

  const inputs = board.controls.map(({ label, values, position }, at) => {
    const oninput = () => {
      positions[at] = inputs[at].valueAsNumber;
      draw();
    };
    const onchange = () => report([...positions]);
    return html("input", { type: "range", "aria-label": label, min: 0, max: values.length - 1, value: position, oninput, onchange });
  });

  function draw() {
    const found = figures(board, positions);
    board.controls.forEach(({ values, strata }, at) => {
      const share = strata && found.rows ? ` · ${percent(sum(strata.map((each) => found.shares[each])))} of rows` : "";
      write(outputs[at], (inputs[at].ariaValueText = values[positions[at]] + share));
    });
    write(promise, board.promise);
    promise.classList.toggle("stale", board.controls.some(({ position }, at) => position !== positions[at]));
    bars.replaceChildren(...(found.rows ? chart(board, found) : []));
    /** @type {Record<string, string>} */
    const gaps = Object.fromEntries(found.results.map(({ id, loss }) => [id, loss]));
    gaps.wrong = percent(found.results[0].outcomes.at(-1) ?? 0);
    write(sentence, found.rows ? board.sentence.replace(/\{(\w+)\}/g, (_, name) => gaps[name]) : "No row is left.");
  }

  const sliders = board.controls.map(({ label }, at) => html("div", {}, html("div", { class: "line" }, html("b", { class: "grow" }, label), outputs[at]), inputs[at]));
  const panels = html("div", { class: "panels" }, html("div", { class: "sliders" }, ...sliders), bars);
  const element = html("div", { class: "lbrm what-if" }, sentence, promise, panels);
  parent.append(element);
  return {
    id: board.id,
    element,
    /** @param {Board} next @param {typeof report} send */
    update(next, send) {
      [board, report] = [next, send];
      draw();
    },
  };
}

/** @param {{parentElement: ParentNode, data: Board, setStateValue: (name: string, value: unknown) => void}} component */
export default function render({ parentElement, data, setStateValue }) {
  let mounted = boards.get(parentElement);
  if (mounted?.id !== data.id) {
    mounted?.element.remove();
    boards.set(parentElement, (mounted = mount(parentElement, data)));
  }
  mounted.update(data, (positions) => setStateValue("report", { positions, time: Date.now() }));
}
