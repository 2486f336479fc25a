// The rule and its parameter.

import { html, watcher, write } from "../display/dom.js";
import { bestPosition, nearest, ruleOf } from "./lookup.js";
import { brief } from "./words.js";

/** @import { Actions, Moment, Panel, Rule } from "./types.js" */

const PLAY_MILLISECONDS = 7000;
/** As in the teacher's key. */
const TYPED_DIGITS = 6;
/** Such as 1,200. Decimals would have been typed without the last 0. */
const MAY_GROUP_THOUSANDS = /^[1-9]\d{0,2}[.,]\d\d0$/;

/** The paper's two other readings come last, under "More". @param {Rule[]} rules */
export function ruleOptions(rules) {
  const options = (/** @type {boolean} */ others) =>
    rules.filter((rule) => rule.isOtherReading === others).map(({ id, fullName }) => html("option", { value: id }, fullName));
  const others = options(true);
  return [...options(false), ...(others.length ? [html("optgroup", { label: "More: other readings of the paper" }, ...others)] : [])];
}

/** @param {Actions} actions @param {boolean} canFetchStops @returns {Panel} */
export function ruleChoice({ settle }, canFetchStops) {
  /** @type {Moment} */
  let now;
  const ruleChanged = watcher();
  const select = html("select", { class: "grow", "aria-label": "Stopping rule", onchange: choose });
  const idea = html("p", { class: "quiet idea" });

  function choose() {
    const rule = ruleOf(now.scene, select.value);
    settle({ rule: rule.id, parameter: rule.parameters[bestPosition(now.scene, rule, now.view)] });
  }

  /** @param {Moment} moment */
  function draw(moment) {
    now = moment;
    if (!ruleChanged(moment.rule)) return;
    select.replaceChildren(...ruleOptions(moment.scene.rules.filter(({ stops }) => stops || canFetchStops)));
    select.value = moment.rule.id;
    write(idea, moment.rule.summary);
  }

  return { element: html("div", {}, html("label", { class: "line" }, "The rule", select), idea), draw };
}

/** @param {Actions} actions @param {boolean} canFetchValues Without Python, there are only the slider's positions.
 * @param {HTMLElement} tourButton @returns {Panel} */
export function ruleControls({ move, settle }, canFetchValues, tourButton) {
  /** @type {Moment} */
  let now;
  let playing = 0;
  let typed = NaN; // it is shown in full, and other values in three digits
  let whyNotTyped = "";
  const ruleChanged = watcher();
  const valueChanged = watcher();

  const symbol = html("b");
  const slider = html("input", {
    type: "range",
    min: 0,
    oninput: () => jump(move, slider.valueAsNumber),
    onchange: () => settle(),
  });
  const exact = html("input", { type: "text", inputmode: "decimal", onchange: typeValue });
  const play = html("button", { onclick: () => (playing ? halt() : start()) }, "Sweep");
  const mark = html("button", { class: "best", onclick: () => jump(settle, bestPosition(now.scene, now.rule, now.view)) });
  const ends = [html("span", { class: "quiet" }), html("span", { class: "quiet" })];
  const problem = html("p", { class: "problem", role: "alert" });
  const tuning = html(
    "div",
    { class: "line grow tuning" },
    ends[0],
    html("div", { class: "track grow" }, mark, slider),
    ends[1],
  );
  const value = html("span", { class: "line tight" }, symbol, exact, play);
  const untuned = html("p", { class: "quiet grow" });

  /** @param {Actions["move"]} act @param {number} position */
  function jump(act, position) {
    if (playing) halt();
    const best = position === bestPosition(now.scene, now.rule, now.view);
    act({ parameter: now.rule.parameters[position], follow: now.view.follow && best });
  }

  function typeValue() {
    const { low, high, parameters } = now.rule;
    const value = Number(exact.value.replace(",", ".").replace("−", "-").trim() || NaN);
    const thousands = Math.round(1000 * value);
    if (MAY_GROUP_THOUSANDS.test(exact.value.trim()) && thousands <= (high ?? Infinity)) {
      write(problem, `Is that ${value} or ${thousands}? Type one of those.`);
    } else if (Number.isFinite(value) && value >= low && value <= (high ?? Infinity)) {
      valueChanged(null);
      typed = canFetchValues ? value : parameters[nearest(parameters, value)];
      const [wanted, taken] = [value, typed].map((each) => brief(each, TYPED_DIGITS));
      whyNotTyped = wanted === taken ? "" : `This file holds only the slider’s settings. The nearest to ${wanted} is ${taken}.`;
      settle({ parameter: typed, follow: false });
    } else {
      write(problem, `Type a number from ${low} ${high === null ? "upwards" : `to ${high}`}.`);
    }
  }

  function start() {
    const { id, parameters } = now.rule;
    const began = performance.now();
    const step = () => {
      if (now.view.rule !== id) return halt();
      const done = Math.min((performance.now() - began) / PLAY_MILLISECONDS, 1);
      move({ parameter: parameters[Math.round(done * (parameters.length - 1))], follow: false });
      if (done < 1 && play.isConnected) playing = requestAnimationFrame(step);
      else halt();
    };
    write(play, "Pause");
    step();
  }

  function halt() {
    cancelAnimationFrame(playing);
    playing = 0;
    write(play, "Sweep");
    settle();
  }

  /** @param {Moment} moment */
  function draw(moment) {
    now = moment;
    const { scene, view, rule, position } = moment;
    const last = rule.parameters.length - 1;
    if (ruleChanged(rule)) {
      write(symbol, rule.symbol);
      tuning.hidden = value.hidden = last === 0;
      untuned.hidden = last > 0;
      write(untuned, `${rule.name}: there is nothing to tune.`);
      slider.max = String(last);
      const named = rule.symbol === "λ" ? "λ" : `λ’s counterpart, ${rule.symbol}`;
      slider.ariaLabel = `${named}: how cautious`;
      exact.ariaLabel = `Exact value of ${rule.symbol}`;
      const words = ["bold", "cautious"];
      ends.forEach((end, at) => write(end, words[rule.deeperAsItGrows ? 1 - at : at]));
    }
    if (valueChanged(rule, position)) {
      slider.value = String(position);
      const isTyped = rule.parameters[position] === typed;
      const typedDigits = canFetchValues ? 15 : TYPED_DIGITS;
      slider.ariaValueText = exact.value = brief(rule.parameters[position], isTyped ? typedDigits : 3);
      write(problem, isTyped ? whyNotTyped : "");
      whyNotTyped = "";
    }
    const best = bestPosition(scene, rule, view);
    mark.style.left = `calc(8px + ${best / (last || 1)} * (100% - 16px))`;
    const least = `least ${view.money ? "cost" : "error"}`;
    write(mark, least);
    mark.title = `Go to the ${least} on the validation rows: ${brief(rule.parameters[best])}`;
  }

  const controls = html("div", { class: "line controls" }, tuning, untuned, value, tourButton);
  return { element: html("div", { class: "rule" }, controls, problem), draw };
}
