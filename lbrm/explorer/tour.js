// Presenting a tour: the explorer fills the screen, and glides from step to step.

import { html, write } from "../display/dom.js";
import { amount } from "../display/numbers.js";
import { nearest, ruleOf } from "./lookup.js";

/** @import { Host } from "./explorer.js" */
/** @import { Actions, Moment, TourStep, View } from "./types.js" */

const GLIDE_MILLISECONDS = 900;
/** For a step whose point is the movement. */
const SWEEP_MILLISECONDS = 3000;
/** Presenters' clickers send the page keys. @type {Record<string, number>} */
const STEP_KEYS = { ArrowLeft: -1, PageUp: -1, ArrowRight: 1, PageDown: 1 };
const PICTURES = { tree: "Tree", curves: "Curves", row: "One row" };

/** A month's cost as two bars, of which the second counts from the first to its own. */
function monthlyCost() {
  const ways = ["Reviewing every unsure row", "This policy"].map((words) => {
    const [bar, value] = [html("span"), html("b")];
    return { bar, value, cells: [html("span", {}, words), html("div", { class: "shares" }, bar), value] };
  });
  const element = html("section", { class: "card month", hidden: true, "aria-label": "A month’s cost" }, ...ways.flatMap((way) => way.cells));

  /** @param {[number, number]} costs @param {number} done @param {string} currency */
  function show([before, after], done, currency) {
    [before, before * (1 - done) + after * done].forEach((cost, at) => {
      ways[at].bar.style.width = `${(100 * cost) / (Math.max(before, after) || 1)}%`;
      write(ways[at].value, `${amount(cost, currency)} a month`);
    });
  }

  return { element, show };
}

/** @param {Actions} actions @param {Host} host */
export function tourControls({ move, settle }, { onStep, tour }) {
  /** @type {TourStep[]} */
  let steps = [];
  /** @type {Moment} */
  let now;
  /** The view to return to; null unless presenting. @type {View | null} */
  let before = null;
  let [at, gliding, progress] = [0, 0, 0];
  /** Where the keys are heard: everywhere, unless the tour stays within its page. @type {EventTarget} */
  let keys = document;
  const month = monthlyCost();
  const [caption, count] = [html("p", { class: "grow", "aria-live": "polite" }), html("span", { class: "quiet" })];
  const [back, next] = [html("button", { onclick: () => go(at - 1) }, "Back"), html("button", { class: "primary", onclick: () => go(at + 1) }, "Next")];
  const pictures = Object.entries(PICTURES).map(([picture, words]) => html("button", { value: picture, onclick: () => move({ picture }) }, words));
  const buttons = html(
    "div",
    { class: "buttons" },
    html("div", { class: "line" }, count, back, next, html("button", { onclick: end }, "Exit")),
    html("div", { class: "choices", role: "group", "aria-label": "Picture" }, ...pictures),
  );
  const element = html("section", { class: "line caption", hidden: true, tabindex: -1, "aria-label": "Tour" }, caption, buttons);
  const starter = html("button", { class: "primary starter", "aria-label": "Present the tour", onclick: () => start(document) }, "Present");

  const screen = () => /** @type {HTMLElement} */ (element.parentElement);

  /** @param {boolean} on */
  function present(on) {
    screen().classList.toggle("presenting", on);
    element.hidden = !on;
    starter.hidden = on;
    (on ? element : starter).focus({ preventScroll: true });
  }

  /** @param {EventTarget} heard */
  async function start(heard) {
    if (starter.ariaBusy) return;
    starter.ariaBusy = "true";
    steps = await tour();
    starter.ariaBusy = null;
    if (heard === document) {
      screen().popover = "manual"; // which puts it above whatever page it is in
      screen().showPopover();
    }
    [before, keys] = [{ ...now.view }, heard];
    present(true);
    keys.addEventListener("keydown", onKey, true);
    go(0);
  }

  function end() {
    cancelAnimationFrame(gliding);
    keys.removeEventListener("keydown", onKey, true);
    screen().popover = null;
    present(false);
    onStep(null);
    settle({ ...before });
    before = null;
  }

  /** @param {Event} event */
  function onKey(event) {
    if (!element.isConnected) return keys.removeEventListener("keydown", onKey, true);
    const { key, target } = /** @type {KeyboardEvent} */ (event);
    const isTyping = target instanceof HTMLInputElement && target.type === "text";
    const scrolls = keys !== document && key.startsWith("Page");
    if (isTyping || scrolls || !(key === "Escape" || key in STEP_KEYS)) return;
    event.preventDefault();
    event.stopPropagation();
    if (key === "Escape") end();
    else go(at + STEP_KEYS[key]);
  }

  /** @param {number} index */
  function go(index) {
    if (!steps[index]) return;
    at = index;
    write(caption, steps[at].caption);
    write(count, `${at + 1} of ${steps.length}`);
    [back.ariaDisabled, next.ariaDisabled] = [String(at === 0), String(at === steps.length - 1)];
    onStep(at);
    glide(steps[at]);
  }

  /** @param {TourStep} step */
  function glide({ view: to }) {
    cancelAnimationFrame(gliding);
    const [from, { parameters }, began] = [{ ...now.view }, ruleOf(now.scene, to.rule), performance.now()];
    const [first, last] = [to.start ?? from.parameter, to.parameter].map((parameter) => nearest(parameters, parameter));
    const isSameRule = from.rule === to.rule;
    const isStill = !(isSameRule || to.month) || matchMedia("(prefers-reduced-motion: reduce)").matches;
    const duration = to.start !== null || to.month ? SWEEP_MILLISECONDS : GLIDE_MILLISECONDS;
    if (isStill || isSameRule) move({ picture: to.picture });
    else settle({ ...to });
    const frame = () => {
      const done = isStill ? 1 : Math.min((performance.now() - began) / duration, 1);
      progress = done * done * (3 - 2 * done);
      if (done === 1) return settle({ ...to });
      const between = { parameter: parameters[Math.round(first + progress * (last - first))], alpha: from.alpha + progress * (to.alpha - from.alpha) };
      move(isSameRule ? between : {});
      gliding = requestAnimationFrame(frame);
    };
    frame();
  }

  /** @param {Moment} moment */
  function draw(moment) {
    now = moment;
    const { scene, view } = moment;
    const step = before && steps[at].view;
    // The costs are those of the step's own setting, so they go if the slider leaves it.
    const costs = step && (progress < 1 || step.parameter === view.parameter) ? step.month : null;
    month.element.hidden = !costs;
    if (costs) month.show(costs, progress, scene.prices?.currency ?? "");
    if (!before) return;
    screen().dataset.picture = view.picture;
    for (const button of pictures) button.ariaPressed = String(button.value === view.picture);
  }

  return { element, month: month.element, starter, draw, openInPage: () => start(screen()) };
}
