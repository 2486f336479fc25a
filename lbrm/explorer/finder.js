// Choosing the row whose risk path is shown.

import { html, watcher } from "../display/dom.js";
import { OUTCOMES, counted, swatch } from "./words.js";

/** @import { Actions, Moment, Panel, Query } from "./types.js" */

/** @type {Record<string, [string, string]>} */
const KINDS = {
  wrong: ["a wrong one", "Its answer is not true."],
  rescued: ["a rescued one", "Never stopping would have been wrong, and this answer is not."],
  cautious: ["a too cautious one", "Its answer is true, but broader than it could be."],
};

/** @param {Actions} actions @param {string} scope Says which rows can be found. @returns {Panel} */
export function finder({ settle }, scope) {
  /** @type {Query | null} */
  let query = null;
  let typing = 0;
  const changed = watcher();
  const list = html("div", { class: "found" });
  const search = html("input", {
    type: "search",
    placeholder: `Search ${scope}`,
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
  function draw({ scene, view, listing }) {
    query = view.query;
    if (!changed(listing, query, view.row)) return;
    list.hidden = !query || !listing || (query.kind in KINDS && listing.total > 0);
    if (!query || !listing) return;
    const where = query.kind === "node" ? `stop at ${scene.tree.names[Number(query.value)]}` : "match";
    const first = listing.total > listing.rows.length ? `; here are the first ${listing.rows.length}` : "";
    const words = query.kind in KINDS ? "There is none at this setting." : `${counted(listing.total)} of ${scope} ${where}${first}.`;
    const rows = listing.rows.map(({ row, title, outcome }) => {
      const attributes = { title: `${title}: ${OUTCOMES[outcome]}`, "aria-pressed": String(row === view.row) };
      return html("button", { ...attributes, onclick: () => settle({ row }) }, swatch(outcome), title);
    });
    list.replaceChildren(html("p", {}, words), ...rows);
  }

  const bar = html("div", { class: "line wrap" }, html("h2", { class: "grow" }, "One row’s risk path"), "Show me", ...buttons, search);
  return { element: html("div", { class: "finder" }, bar, list), draw };
}
