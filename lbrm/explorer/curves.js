// WTIE and HF against HA, or cost against automation, for every rule, with the present setting as a marker.

import { html, svg, watcher } from "../display/dom.js";
import { percent } from "../display/numbers.js";
import { glossOf } from "./figures.js";
import { placeNames, withSharedNames } from "./line-names.js";
import { bestPosition, metricsAt, pricesOf, ruleOf } from "./lookup.js";

/** @import { Actions, Metric, Moment, Panel, Rule } from "./types.js" */

const MARGIN = { left: 30, right: 16, top: 4, bottom: 18 };
/** An audience cannot point at a line for its gloss, so a tour spells the names out where they fit. */
const WIDTH_FOR_PLAIN_NAMES = 380;

/** Round values between two ends. @param {number} low @param {number} high */
function ticks(low, high) {
  const rough = (high - low) / 4;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, at) => Number(((first + at) * step).toPrecision(10)));
}

/** @param {Metric} metric @param {string} title @param {Metric} along @param {string} axis @param {() => void} redraw */
function chart(metric, title, along, axis, redraw) {
  let size = { width: 0, height: 0 };
  let place = (/** @type {number} */ share, /** @type {number} */ value) => [share, value];
  let range = [0, 1];
  let least = 0;
  let near = { range, least };
  let isWhole = false;
  const changed = watcher();
  const picture = svg("svg", { role: "img", "aria-label": `${title} against: ${axis}` });
  const marker = html("div", { class: "marker", "data-marker": metric });
  const stage = html("div", { class: "stage" }, picture, marker);
  new ResizeObserver(() => {
    size = { width: stage.clientWidth, height: stage.clientHeight };
    redraw();
  }).observe(stage);

  /** @param {Moment} moment @param {Rule[]} rules @param {boolean} whole */
  function plot({ scene, view, rule: chosen }, rules, whole) {
    const lines = rules.map((rule) => rule.parameters.map((_, at) => metricsAt(rule, at, view)));
    const values = lines.flat().map((point) => point[metric]);
    let [low, high] = [Math.min(...values), Math.max(...values)];
    if (!whole) {
      // What matters lies between the best value and a little past that of never stopping.
      const guessing = metricsAt(ruleOf(scene, scene.neverStops), 0, view)[metric];
      if (metric === "cost") high = Math.min(high, 1.8 * low);
      else if (metric === "wtie") high = Math.min(high, Math.max(1.12 * guessing, 1.5 * low));
      else low = Math.max(low, Math.min(0.97 * guessing, 0.8 * high));
      // Each of the paper's lines is in view where it is at its best.
      const bests = rules.flatMap((rule, at) => (rule.isMainRival && lines[at].length > 1 ? lines[at][bestPosition(scene, rule, view)][metric] : []));
      if (metric === "hf") low = Math.min(low, 0.97 * Math.min(...bests));
      else high = Math.max(high, 1.15 * Math.max(...bests));
    }
    const pad = 0.1 * (high - low) || 0.05;
    range = [low - pad, high + (metric === "hf" ? 2 : 1) * pad]; // names need room above the level start of the lines
    // A rule that can be far bolder than never stopping would squeeze all others into a corner.
    const framed = lines.filter((_, at) => rules[at].isMainRival || lines[at].length === 1 || (whole && rules[at] === chosen));
    least = Math.min(0.98, ...framed.flat().map((point) => point[along]));
    const [first, last] = [least - 0.04 * (1 - least), 1 + 0.02 * (1 - least)];
    const [right, bottom] = [size.width - MARGIN.right, size.height - MARGIN.bottom];
    place = (share, value) => [
      MARGIN.left + ((share - first) / (last - first)) * (right - MARGIN.left),
      bottom - ((value - range[0]) / (range[1] - range[0])) * (bottom - MARGIN.top),
    ];

    const shares = ticks(first, 1.0001);
    const decimals = Number(shares[1] - shares[0] < 0.009);
    const axes = [
      ...ticks(Math.max(0, range[0]), range[1]).flatMap((value) => {
        const y = place(0, value)[1];
        return [
          svg("line", { class: "grid", x1: MARGIN.left, x2: right, y1: y, y2: y }),
          svg("text", { x: MARGIN.left - 6, y: y + 4, "text-anchor": "end" }, String(value)),
        ];
      }),
      ...shares.map((share) => svg("text", { x: place(share, 0)[0], y: bottom + 14, "text-anchor": "middle" }, percent(share, decimals))),
    ];
    const frame = { x: MARGIN.left, y: MARGIN.top, width: right - MARGIN.left, height: bottom - MARGIN.top };
    const strip = whole ? 0 : 15; // lines end short of the edge at which “Say nothing” stands
    const inner = { ...frame, y: frame.y + (metric === "hf" ? 0 : strip), height: frame.height - strip };
    const clipped = svg("svg", { ...inner, viewBox: Object.values(inner).join(" ") });
    const isDrawn = (/** @type {number[]} */ [, y]) => y >= inner.y && y <= inner.y + inner.height;
    const isSpelledOut = size.width >= WIDTH_FOR_PLAIN_NAMES && stage.closest(".presenting");
    const marks = rules.map((rule, at) => {
      const isPoint = lines[at].length === 1;
      // A point beyond the axes stands at their edge, with its value.
      const points = lines[at].map((point) => place(point[along], point[metric]));
      if (isPoint) points[0][1] = Math.min(Math.max(points[0][1], frame.y + 6), bottom - 6);
      const beyond = isPoint ? outside(lines[at][0][metric]) : "";
      const [x, y] = points[bestPosition(scene, rule, view)];
      const own = { class: rule === chosen ? "chosen" : "rival", color: rule.colour };
      const about = () => svg("title", {}, `${rule.fullName}. ${rule.summary}`);
      if (!isPoint) {
        const path = points.map((point) => point.map((each) => each.toFixed(1))).join(" ");
        const line = svg("polyline", { ...own, "data-rule": rule.id, points: path, "stroke-dasharray": rule.dashes }, about());
        const best = svg("circle", { ...own, "data-best": rule.id, cx: x, cy: y, r: 3.2 });
        clipped[rule === chosen ? "append" : "prepend"](line, best);
      }
      const square = { ...own, "data-rule": rule.id, x: x - 3.5, y: y - 3.5, width: 7, height: 7, "fill-opacity": beyond ? 0 : 1 };
      const plain = rule.isMainRival ? rule.fullName : rule.name;
      const brief = rule.id === scene.neverStops ? plain : rule.title;
      const text = (isSpelledOut && rule.isMainRival ? plain : brief) + beyond;
      return { text, points: isPoint ? points : points.filter(isDrawn), best: [x, y], own, about, square: isPoint ? [svg("rect", square, about())] : [] };
    });
    const named = withSharedNames(marks);
    const names = placeNames(named, frame).map(([x, y], at) => svg("text", { ...named[at].own, class: "name", x, y }, named[at].text, named[at].about()));
    picture.replaceChildren(...axes, clipped, ...marks.flatMap((mark) => mark.square), ...names);
  }

  /** @param {number} value */
  const isWithin = (value) => value >= range[0] && value <= range[1];

  /** @param {number} value */
  const outside = (value) => (isWithin(value) ? "" : ` ${value > range[1] ? "↑" : "↓"}${value.toFixed(2)}`);

  /** The axes show the part that matters, and the whole range while the marker is outside it.
   * @param {Moment} moment @param {Rule[]} rules */
  function show(moment, rules) {
    const { view, rule, position } = moment;
    if (!size.width || !size.height) return;
    const { [along]: share, [metric]: value } = metricsAt(rule, position, view);
    const isNew = changed(rule, view.alpha, view.wrong, view.review, rules.map(({ id }) => id).join(), size);
    if (isNew) {
      plot(moment, rules, false);
      [near, isWhole] = [{ range, least }, false];
    }
    const whole = value < near.range[0] || value > near.range[1] || share < near.least;
    if (whole !== isWhole) plot(moment, rules, whole);
    isWhole = whole;
    const [x, y] = place(share, value);
    marker.style.transform = `translate(${x}px, ${y}px)`;
    marker.style.color = rule.colour;
  }

  const better = html("span", { class: "quiet" }, metric === "hf" ? " ↑ better" : " ↓ better");
  const heading = html("h3", { title: glossOf(metric) }, title, better);
  return { element: html("div", { class: "chart" }, heading, stage, html("p", { class: "quiet axis" }, axis)), show };
}

/** @param {Actions} actions @returns {Panel} */
export function curvesPanel({ move }) {
  const redraw = () => move({});
  const [error, overlap, cost] = [
    chart("wtie", "Error", "ha", "Not wrong", redraw),
    chart("hf", "Overlap", "ha", "Not wrong", redraw),
    chart("cost", "Cost of a row", "automated", "Share of rows automated", redraw),
  ];

  /** At first the paper's rules, the chosen one and its baseline. @param {Moment} moment */
  function draw(moment) {
    const { scene, view } = moment;
    const isFurther = (/** @type {Rule} */ rule) => rule.parameters.length > 1 && !rule.isOtherReading;
    const chosen = [view.rule, view.baseline];
    const shown = scene.rules.filter((rule) => rule.isMainRival || chosen.includes(rule.id) || (view.others && isFurther(rule)));
    const inMoney = Boolean(pricesOf(scene, view));
    for (const each of [error, overlap, cost]) {
      each.element.hidden = (each === cost) !== inMoney;
      if (!each.element.hidden) each.show(moment, shown);
    }
  }

  const attributes = { class: "card curves", "data-part": "curves", "aria-label": "The trade-off" };
  return { element: html("section", attributes, error.element, overlap.element, cost.element), draw };
}

/** The switch that adds the rules which the paper does not have. @param {Actions} actions @returns {Panel} */
export function otherRules({ settle }) {
  const box = html("input", { type: "checkbox", role: "switch", onchange: () => settle({ others: box.checked }) });
  return { element: html("label", { class: "line tight" }, box, "Other rules"), draw: ({ view }) => (box.checked = view.others) };
}
