// A node's rows as thumbnails, grouped by outcome. Pictures come and go while the slider moves.

import { html, watcher, write } from "../display/dom.js";
import { counted, swatch } from "./words.js";

/** @import { Actions, ListedRow, Listing, Moment } from "./types.js" */

/** Its outcome at a parameter; null if it then stops elsewhere. @param {ListedRow} row @param {number} parameter */
function outcomeAt({ stairs, outcome }, parameter) {
  return stairs ? (stairs.findLast(([start]) => start <= parameter) ?? stairs[0])[1] : outcome;
}

/** @param {Actions} actions */
export function gallery({ settle }) {
  const element = html("div", { class: "gallery" });
  const changed = watcher();
  /** Kept, so that a picture is decoded once and fades in only when it arrives. @type {Map<number, HTMLButtonElement>} */
  const tiles = new Map();
  /** @type {{section: HTMLElement, title: HTMLElement, grid: HTMLElement}[]} */
  const groups = [];

  /** @param {ListedRow} row */
  function tile({ row, title, picture }) {
    const button = tiles.get(row) ?? html("button", { title, value: row, onclick: () => settle({ row }) }, html("img", { src: picture, alt: title }));
    tiles.set(row, button);
    return button;
  }

  /** @param {number} outcome */
  function group(outcome) {
    const [title, grid] = [html("span"), html("div", { class: "thumbnails" })];
    const section = html("div", {}, html("h3", {}, swatch(outcome), title), grid);
    element.append(section);
    return { section, title, grid };
  }

  /** @param {Moment} moment @param {Listing} listing @returns {number} How many pictures it shows. */
  function draw({ scene, rule, position }, { rows, others = [] }) {
    const all = [...rows, ...others].sort((a, b) => a.row - b.row);
    const outcomes = all.map((row) => outcomeAt(row, rule.parameters[position]));
    if (changed(all.map(({ row }, at) => `${row} ${outcomes[at]}`).join())) {
      scene.outcomes.forEach((name, outcome) => {
        const { section, title, grid } = (groups[outcome] ??= group(outcome));
        const wanted = all.filter((_, at) => outcomes[at] === outcome).map(tile);
        section.hidden = !wanted.length;
        write(title, `${counted(wanted.length)} ${name}`);
        for (const button of grid.querySelectorAll("button")) if (!wanted.includes(button)) button.remove();
        wanted.forEach((button, at) => grid.children[at] === button || grid.insertBefore(button, grid.children[at] ?? null));
      });
    }
    return outcomes.filter((outcome) => outcome !== null).length;
  }

  return { element, draw };
}
