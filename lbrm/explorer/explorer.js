// The explorer: its panels, the state that they share, and one redraw a frame.

import { ruleControls } from "./controls.js";
import { costControls } from "./costs.js";
import { curvesPanel } from "./curves.js";
import { html } from "../display/dom.js";
import { figures, outcomeSentence } from "./figures.js";
import { finder, rowList } from "./finder.js";
import { nearest, ruleOf } from "./lookup.js";
import { riskPath } from "./path.js";
import { tourControls } from "./tour.js";
import { treePanel } from "./tree.js";

/** @import { Actions, Example, Listing, Scene, TourStep, View } from "./types.js" */
/** @typedef {{scene: Scene, view: View, example: Example | null, listing: Listing | null, tour: TourStep[]}} State */

/**
 * @param {ParentNode} parent
 * @param {State} state The host may change it, and then calls the `redraw` that is returned.
 * @param {{onSettle: () => void, onStep?: (step: number | null) => void, hasAllRows: boolean}} host
 */
export function mountExplorer(parent, state, { onSettle, onStep = () => {}, hasAllRows }) {
  let frame = 0;
  const redraw = () => {
    frame ||= requestAnimationFrame(draw);
  };
  /** @type {Actions} */
  const actions = {
    move(change) {
      Object.assign(state.view, change);
      redraw();
    },
    settle(change = {}) {
      actions.move(change);
      if ("query" in change) state.listing = null; // it answers the last query, not this one
      onSettle();
    },
  };
  const scope = hasAllRows ? "the rows" : "the example rows";
  const tour = tourControls(actions, onStep);
  const lead = [outcomeSentence(), ruleControls(actions, hasAllRows, tour.starter)];
  const side = [costControls(actions, hasAllRows), figures(actions, hasAllRows)];
  const tree = treePanel(actions);
  const pictures = [tree, curvesPanel(actions), rowList(actions, scope, tree.focus)];
  const row = [finder(actions, scope), riskPath()];

  function draw() {
    frame = 0;
    const rule = ruleOf(state.scene, state.view.rule);
    const moment = { ...state, rule, position: nearest(rule.parameters, state.view.parameter) };
    // The tree reads styles, which costs least before the others have written any.
    for (const panel of [...pictures, ...lead, ...side, ...row, tour]) panel.draw(moment);
  }

  const element = html(
    "div",
    { class: "lbrm explorer" },
    tour.element,
    html("section", { class: "card top", "aria-label": "When to stop" }, ...lead.map((panel) => panel.element)),
    html("div", { class: "side" }, ...side.map((panel) => panel.element)),
    ...pictures.map((panel) => panel.element),
    html("section", { class: "card row", "data-part": "path" }, ...row.map((panel) => panel.element)),
  );
  parent.append(element);
  draw();
  document.fonts.ready.then(redraw);
  element.addEventListener("transitionend", redraw); // the theme has changed: see explorer.css
  return { element, redraw, state };
}
