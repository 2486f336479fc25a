// Explore's tree at one setting, as a Streamlit component. It zooms, and tells Python nothing.

import { html } from "../../../display/dom.js";
import { treePanel } from "../../../explorer/tree.js";

/** @import { TreeMoment, View } from "../../../explorer/types.js" */

/** @type {WeakMap<ParentNode, {sent: string, element: Element}>} */
const shownTrees = new WeakMap();

/** @param {{parentElement: ParentNode, data: Pick<TreeMoment, "scene" | "rule">}} component */
export default function render({ parentElement, data }) {
  const [before, sent] = [shownTrees.get(parentElement), JSON.stringify(data)];
  if (before?.sent === sent) return;
  const moment = { ...data, view: { zoom: 0, own: null }, position: 0, example: null };
  /** @param {Partial<View>} [change] */
  const move = (change) => {
    moment.view.zoom = change?.zoom ?? moment.view.zoom;
    panel.draw(moment);
  };
  const panel = treePanel({ move, settle: move });
  const element = html("div", { class: "lbrm landings", ontransitionend: () => move() }, panel.element);
  before?.element.remove();
  parentElement.append(element);
  shownTrees.set(parentElement, { sent, element });
  document.fonts.ready.then(() => move());
}
