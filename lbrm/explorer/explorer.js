// The explorer: its panels, the state that they share, and one redraw a frame.

import { disclosure, html } from "../display/dom.js";
import { ruleChoice, ruleControls } from "./controls.js";
import { costControls } from "./costs.js";
import { curvesPanel, otherRules } from "./curves.js";
import { figures, outcomeSentence, whyNoneIsNamed } from "./figures.js";
import { finder, rowList } from "./finder.js";
import { nearest, ruleOf } from "./lookup.js";
import { ownRow } from "./own-row.js";
import { riskPath } from "./path.js";
import { tourControls } from "./tour.js";
import { treePanel } from "./tree.js";

/** @import { Actions, Example, Listing, Panel, Scene, TourStep, View } from "./types.js" */
/** @typedef {{scene: Scene, view: View, example: Example | null, listing: Listing | null}} State */

/**
 * @typedef {object} Host
 * @property {() => void} onSettle
 * @property {(step: number | null) => void} onStep Called before each step of a tour, and with null at its end.
 * @property {() => Promise<TourStep[]> | TourStep[]} tour Asked for each time that it is presented.
 * @property {string} [scope] Which rows can be found, if the host has no Python to ask for any.
 * @property {Panel} [panel] One of the host's own, to be drawn in every frame.
 */

/**
 * @param {ParentNode} parent
 * @param {State} state The host may change it, and then calls the `redraw` that is returned.
 * @param {Host} host
 */
export function mountExplorer(parent, state, host) {
  let frame = 0;
  const redraw = () => {
    frame ||= requestAnimationFrame(draw);
  };
  /** @type {Actions} */
  const actions = {
    move(change) {
      Object.assign(state.view, "row" in change ? { own: null } : {}, change);
      redraw();
    },
    settle(change = {}) {
      actions.move(change);
      if ("query" in change) state.listing = null; // it answers the last query, not this one
      host.onSettle();
    },
  };
  const [isLive, scope] = [!host.scope, host.scope ?? `the ${state.scene.noun}`];
  const [tour, tree, own] = [tourControls(actions, host), treePanel(actions), ownRow(actions)];
  const lead = [outcomeSentence(), ruleControls(actions, isLive, tour.starter), whyNoneIsNamed()];
  const [choice, costs, others] = [ruleChoice(actions, isLive), costControls(actions, isLive), otherRules(actions)];
  const side = [figures(actions, isLive), curvesPanel(actions), rowList(actions, scope, tree.focus), own];
  const search = finder(actions, scope, own.opener);
  const path = riskPath(search.element);
  const options = html("div", { class: "options" }, choice.element, html("div", { class: "line wrap" }, ...costs.switches, others.element));

  function draw() {
    frame = 0;
    const rule = ruleOf(state.scene, state.view.rule);
    const moment = { ...state, rule, position: nearest(rule.parameters, state.view.parameter) };
    // The tree reads styles, which costs least before the others have written any.
    for (const panel of [tree, ...side, ...lead, choice, costs, others, search, path, tour]) panel.draw(moment);
    host.panel?.draw(moment);
  }

  const elementsOf = (/** @type {Panel[]} */ panels) => panels.map((panel) => panel.element);
  const element = html(
    "div",
    { class: "lbrm explorer" },
    tour.element,
    tour.month,
    html(
      "div",
      { class: "main" },
      html("section", { class: "card top", "aria-label": "When to stop" }, ...elementsOf(lead)),
      tree.element,
    ),
    html(
      "div",
      { class: "side" },
      html(
        "section",
        { class: "card settings", "aria-label": "What mistakes cost, and the rule" },
        html("div", { class: "line" }, costs.element, disclosure(options, "Options")),
        options,
      ),
      ...elementsOf([...side, path]),
    ),
  );
  parent.append(element);
  draw();
  document.fonts.ready.then(redraw);
  element.addEventListener("transitionend", redraw); // the theme has changed: see explorer.css
  return { element, redraw, state, actions, openTour: tour.openInPage };
}
