// An explorer with Python behind it. The browser owns the view; Python adds rows to it.

import { mountExplorer } from "./explorer.js";

/** @import { Example, Listing, TourStep, View } from "./types.js" */

/**
 * @typedef {object} Message As messages.py makes it.
 * @property {string} sceneId
 * @property {string | null} scene As JSON; left out once the browser has said that it has it.
 * @property {string} revision Changes when Python, not the browser, has set the view.
 * @property {number} sequence The last of the browser's reports that Python has seen.
 * @property {View} view
 * @property {Example | null} example Left out likewise.
 * @property {Listing | null} listing
 * @property {TourStep[] | null} tour Only when it was asked for.
 */

/**
 * @param {ParentNode} parent
 * @returns {(message: Message, report: (content: object) => void) => void} Takes each message.
 */
export function connect(parent) {
  /** @type {ReturnType<typeof mountExplorer> | undefined} */
  let mounted;
  /** @type {(content: object) => void} */
  let send;
  /** @type {number | undefined} */
  let reported;
  let [sceneId, revision, sequence] = ["", "", 0];
  let presenting = false;
  /** What to do when the tour arrives. @type {((tour: TourStep[]) => void) | null} */
  let onTour = null;

  /** @returns {Promise<TourStep[]>} */
  function tour() {
    return new Promise((resolve) => {
      onTour = resolve;
      onSettle();
    });
  }

  /** @param {number | null} step */
  function onStep(step) {
    presenting = step !== null;
  }

  function onSettle() {
    reported = mounted?.state.view.parameter;
    sequence = Math.max(sequence + 1, Date.now());
    const { view, example } = mounted?.state ?? {};
    send({ view: structuredClone(view), has: sceneId, hasExample: example?.key, wantsTour: Boolean(onTour), sequence, revision, presenting });
  }

  return (message, report) => {
    send = report;
    const isNewScene = sceneId !== message.sceneId;
    const example = message.example ?? mounted?.state.example;
    if (!example || (isNewScene && !message.scene)) return send({ has: "", sequence: Date.now() });
    const { view, listing } = message;
    const scene = isNewScene ? JSON.parse(String(message.scene)) : mounted?.state.scene;
    if (!mounted || revision !== message.revision) {
      mounted?.element.remove();
      mounted = mountExplorer(parent, { scene, view: { ...view }, example, listing }, { onSettle, onStep, tour });
      [sequence, presenting, onTour] = [0, false, null];
    }
    const { state } = mounted;
    // The panels redraw what is a new object, so an unchanged example is left as it is.
    if (isNewScene || state.example?.key !== example.key) state.example = example;
    [sceneId, revision, state.scene] = [message.sceneId, message.revision, scene];
    if (message.sequence >= sequence) {
      [state.view.row, state.listing] = [view.row, listing];
      // Python retunes for new prices, unless the slider has moved on since.
      if (state.view.parameter === reported) state.view.parameter = view.parameter;
      if (message.tour) {
        onTour?.(message.tour);
        onTour = null;
      }
    }
    mounted.element.dataset.sequence = String(message.sequence);
    mounted.redraw();
  };
}
