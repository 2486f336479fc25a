// A lesson's step: sliders that leaf through pictures which Python has drawn.

import { html, write } from "../../display/dom.js";

/** @typedef {{label: string, values: string[], first: number}} Control */
/** @typedef {{id: string, controls: Control[], frames: string[]}} Flipbook */

/** As a Streamlit component. @param {{parentElement: ParentNode, data: Flipbook}} component */
export default function render({ parentElement, data }) {
  const old = parentElement.querySelector(".flipbook");
  if (old?.id === data.id) return;
  old?.remove();
  parentElement.append(flipbook(data));
}

/** @param {Flipbook} book */
export function flipbook({ id, controls, frames }) {
  const positions = controls.map(({ first }) => first);
  const clicked = controls.findIndex(({ label }) => !label);
  const stage = html("div", { class: "prose", onclick: pick, onkeydown: pick });

  /** @param {MouseEvent | KeyboardEvent} event */
  function pick(event) {
    const node = /** @type {Element} */ (event.target).closest("[data-pick]")?.getAttribute("data-pick");
    if (!node || ("key" in event && !["Enter", " "].includes(event.key))) return;
    event.preventDefault();
    positions[clicked] = Number(node);
    showFrame();
    /** @type {SVGElement} */ (stage.querySelector(`[data-pick="${node}"]`)).focus();
  }

  function showFrame() {
    // The frames are the lesson's own markup, and hold no text of a user's.
    stage.innerHTML = frames[controls.reduce((frame, { values }, at) => frame * values.length + positions[at], 0)];
  }

  /** @param {Control} control @param {number} at */
  function slider({ label, values, first }, at) {
    const output = html("output", {}, values[first]);
    const oninput = () => {
      positions[at] = input.valueAsNumber;
      write(output, (input.ariaValueText = values[positions[at]]));
      showFrame();
    };
    const range = { min: 0, max: values.length - 1, value: first };
    const input = html("input", { type: "range", "aria-label": label, "aria-valuetext": values[first], ...range, oninput });
    return label ? html("div", { class: "line control" }, html("span", {}, label), input, output) : null;
  }

  showFrame();
  return html("div", { class: "lbrm flipbook", id }, ...controls.map(slider), stage);
}
