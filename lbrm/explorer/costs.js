// What mistakes cost: α and β, or two prices.

import { html, write } from "../display/dom.js";
import { bestPosition, nearest, pricesOf } from "./lookup.js";

/** @import { Actions, Moment, Panel, View } from "./types.js" */

/** @param {string} name @param {(Node | string)[]} label @param {(value: number) => void} onInput @param {() => void} onchange */
function control(name, label, onInput, onchange) {
  const value = html("output");
  const slider = html("input", { type: "range", min: 0, "aria-label": name, oninput: () => onInput(slider.valueAsNumber), onchange });
  const heading = html("div", { class: "line" }, html("span", { class: "grow" }, ...label), value);
  return { value, slider, element: html("div", {}, heading, slider) };
}

/** @param {Actions} actions @param {boolean} canChangeUnits @returns {Panel & {switches: HTMLElement[]}} */
export function costControls({ move, settle }, canChangeUnits) {
  /** @type {Moment} */
  let now;

  /** With the parameter at its best, if it follows. @param {Partial<View>} change */
  function followed(change) {
    const { scene, rule } = now;
    const view = { ...now.view, ...change };
    return view.follow ? { ...change, parameter: rule.parameters[bestPosition(scene, rule, view)] } : change;
  }

  const weights = [
    ["α", "wrong"],
    ["β", "vague"],
  ].map(([symbol, kind], isBeta) => {
    const weigh = (/** @type {number} */ value) => {
      const { alphas } = now.scene;
      move(followed({ alpha: alphas[nearest(alphas, isBeta ? 2 - value : value)] }));
    };
    const made = control(`${symbol}: cost of a ${kind} step`, [html("b", {}, symbol), ` cost if ${kind}`], weigh, () => settle());
    Object.assign(made.slider, { max: 2, step: 0.05 });
    return made;
  });
  const prices = /** @type {const} */ ([
    ["wrong", "wrong answer"],
    ["review", "review"],
  ]).map(([name, words]) => {
    const price = (/** @type {number} */ at) => move(followed({ [name]: now.scene.prices?.[name][at] }));
    return { name, ...control(`Price of a ${words}`, [`A ${words}`], price, () => settle()) };
  });
  const followWords = html("span");
  const follow = html("input", { type: "checkbox", role: "switch", onchange: () => settle(followed({ follow: follow.checked })) });
  const money = html("input", { type: "checkbox", role: "switch", onchange: changeUnits });

  /** The rule that needs prices goes with them. */
  function changeUnits() {
    const { scene, view } = now;
    const change = { money: money.checked, baseline: view.baseline === "priced" ? scene.neverStops : view.baseline };
    settle(view.rule === "priced" ? { ...change, rule: scene.rules[0].id, follow: true } : change);
  }

  /** @param {Moment} moment */
  function draw(moment) {
    now = moment;
    const { scene, view, rule } = moment;
    const positions = pricesOf(scene, view);
    weights.forEach(({ value, slider, element }, isBeta) => {
      const weight = isBeta ? 2 - view.alpha : view.alpha;
      element.hidden = Boolean(positions);
      slider.value = String(weight);
      write(value, weight.toFixed(2));
    });
    for (const { name, value, slider, element } of prices) {
      element.hidden = !positions;
      if (!positions) continue;
      slider.max = String(positions[name].length - 1);
      slider.value = String(nearest(positions[name], view[name]));
      write(value, (slider.ariaValueText = positions.labels[name][slider.valueAsNumber]));
    }
    [follow.checked, money.checked] = [view.follow, view.money];
    write(followWords, `Keep ${rule.symbol} at its best`);
  }

  const element = html("div", { class: "costs grow" }, ...[...weights, ...prices].map((each) => each.element));
  const switches = [html("label", { class: "line tight", title: "It is tuned again as the costs move." }, follow, followWords)];
  if (canChangeUnits) switches.push(html("label", { class: "line tight" }, money, "Count in money"));
  return { element, switches, draw };
}
