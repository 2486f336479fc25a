// Choosing the row whose risk path is shown: by its kind, by a search, or from a list.

import { html, watcher, write } from "../display/dom.js";
import { gallery } from "./gallery.js";
import { counted, swatch } from "./words.js";

/** @import { Actions, Moment, Panel, Query } from "./types.js" */

/** @type {Record<string, [string, string]>} */
const KINDS = {
  wrong: ["a wrong one", "Its answer is not true."],
  rescued: ["a rescued one", "Never stopping would have been wrong, and it stops in time."],
  cautious: ["a broader one", "Its answer is true, but broader than it could be."],
};

/** @param {Actions} actions @param {string} scope Says which rows can be found.
 * @param {HTMLElement} ownButton @returns {Panel} */
export function finder({ settle }, scope, ownButton) {
  /** @type {Query | null} */
  let query = null;
  let typing = 0;
  const none = html("span", { role: "status" });
  const search = html("input", {
    type: "search",
    placeholder: "Search",
    "aria-label": `Search ${scope}`,
    oninput: () => {
      clearTimeout(typing);
      const value = search.value.trim();
      typing = setTimeout(() => settle({ query: value ? { kind: "text", value, index: 0 } : null }), 200);
    },
  });
  const buttons = Object.entries(KINDS).map(([kind, [words, gloss]]) => {
    const onclick = () => settle({ row: null, query: { kind, value: "", index: query?.kind === kind ? query.index + 1 : 0 } });
    return html("button", { title: gloss, onclick }, words);
  });

  /** @param {Moment} moment */
  function draw({ view, listing }) {
    query = view.query;
    write(none, query && query.kind in KINDS && listing?.total === 0 ? "There is none at this setting." : "");
  }

  const heading = html("h2", { class: "grow" }, "One risk path");
  return { element: html("div", { class: "line wrap finder" }, heading, none, "Show me", ...buttons, search, ownButton), draw };
}

/** The rows of a node or of a search, over the curves.
 * @param {Actions} actions @param {string} scope @param {() => void} onClose @returns {Panel} */
export function rowList(actions, scope, onClose) {
  const [{ settle }, pictures] = [actions, gallery(actions)];
  /** @type {Query | null} */
  let query = null;
  const [rowsChanged, rowChanged] = [watcher(), watcher()];
  const [heading, list] = [html("h2", { class: "grow" }), html("div", { class: "found" })];
  const more = html("button", { onclick: () => query && settle({ query: { ...query, pages: (query.pages ?? 1) + 1 } }) }, "Show more");
  const close = () => {
    settle({ query: null });
    onClose();
  };
  const onkeydown = (/** @type {KeyboardEvent} */ event) => event.key === "Escape" && close();
  const bar = html("div", { class: "line" }, heading, html("button", { onclick: close }, "Close"));
  const element = html("section", { class: "card overlay listing", hidden: true, onkeydown }, bar, list, more);

  /** @param {Moment} moment */
  function draw(moment) {
    const { scene, view, listing } = moment;
    query = view.query;
    const wasHidden = element.hidden;
    element.hidden = !query || query.kind in KINDS;
    if (element.hidden || !query) return;
    if (wasHidden) element.scrollIntoView({ block: "nearest" });
    const rows = listing?.rows ?? [];
    const isGallery = Boolean((rows[0] ?? listing?.others?.[0])?.picture);
    const shown = listing && isGallery ? pictures.draw(moment, listing) : rows.length;
    const unlisted = (listing?.total ?? 0) - rows.length;
    const words = query.words ?? "match";
    const verb = shown + unlisted === 1 ? words.replace(/^stop/, "stops").replace(/^match/, "matches") : words;
    write(heading, listing ? `${counted(shown + unlisted)} of ${scope} ${verb}` : "Looking…");
    more.hidden = unlisted <= 0;
    // The same rows keep their buttons, and with them the keyboard's focus.
    const isNew = rowsChanged(isGallery || rows.map(({ row, outcome }) => `${row} ${outcome}`).join());
    if (isNew) {
      const button = (/** @type {typeof rows[0]} */ { row, title, outcome }) =>
        html("button", { title: `${title}: ${scene.outcomes[outcome]}`, value: row, onclick: () => settle({ row }) }, swatch(outcome), title);
      list.replaceChildren(...(isGallery ? [pictures.element] : rows.map(button)));
    }
    if (rowChanged(view.row, shown) || isNew) {
      for (const button of list.querySelectorAll("button")) button.ariaPressed = String(Number(button.value) === view.row);
    }
  }

  return { element, draw };
}
