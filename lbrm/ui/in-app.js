// The explorer as a Streamlit component. The browser owns the view; the server adds rows to it.

import { mountExplorer } from "../explorer/explorer.js";

/** @import { State } from "../explorer/explorer.js" */
/** @import { Example, Listing, View } from "../explorer/types.js" */

/**
 * @typedef {object} Message
 * @property {string} sceneId
 * @property {string | null} scene As JSON; left out once the browser has said that it has it.
 * @property {string} revision Changes when the server, not the browser, has set the view.
 * @property {number} sequence The last of the browser's messages that the server has seen.
 * @property {View} view
 * @property {Example} example
 * @property {Listing | null} listing
 */

/** @type {WeakMap<ParentNode, {state: State, sceneId: string, revision: string, sequence: number, element: HTMLElement, redraw: () => void}>} */
const mounted = new WeakMap();

/** @param {{parentElement: ParentNode, data: Message, setStateValue: (name: string, value: unknown) => void}} component */
export default function render({ parentElement, data, setStateValue }) {
  let known = mounted.get(parentElement);
  if (known?.sceneId !== data.sceneId && !data.scene) return setStateValue("report", { has: "", sequence: Date.now() });
  const { view, example, listing, sceneId, revision } = data;
  const scene = known?.sceneId === sceneId ? known.state.scene : JSON.parse(String(data.scene));

  if (!known || known.revision !== revision) {
    known?.element.remove();
    const state = { scene, view: { ...view }, example, listing };
    const onSettle = () => {
      own.sequence = Math.max(own.sequence + 1, Date.now());
      setStateValue("report", { view: { ...state.view }, has: own.sceneId, sequence: own.sequence, revision });
    };
    const own = { state, sceneId, revision, sequence: 0, ...mountExplorer(parentElement, state, { onSettle, hasAllRows: true }) };
    mounted.set(parentElement, (known = own));
  }
  // The panels redraw what is a new object, so an unchanged example is left as it is.
  if (known.sceneId !== sceneId || known.state.example?.row !== example.row) known.state.example = example;
  known.sceneId = sceneId;
  known.state.scene = scene;
  if (data.sequence >= known.sequence) {
    known.state.view.row = view.row;
    known.state.listing = listing;
  }
  known.element.dataset.sequence = String(data.sequence);
  known.redraw();
}
