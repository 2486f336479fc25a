// An explorer with no server: it looks rows up among those that offline.py has saved.

import { unpacked } from "../display/page.js";
import { mountExplorer } from "./explorer.js";
import { CAUTIOUS, SILENT, WRONG, nearest, ruleOf, stairAt } from "./lookup.js";
import { counted } from "./words.js";

/** @import { State } from "./explorer.js" */
/** @import { Example, Listing, Panel, Scene, TourStep, View } from "./types.js" */

/** @typedef {TourStep & {scene: number, example: Example, listing: Listing | null}} SavedStep */
/** @typedef {{scene: Scene, view: View, examples: Record<string, string[]>, heldOut: number, tour: SavedStep[], tourScenes: Scene[]}} Saved */

const LISTED = 200; // at first; the user can ask for more

/** Only rows that the file has saved become dots, under the names that it has for them.
 * @param {Scene} scene @param {Map<number, Example>} byRow */
function nameDots({ sample }, byRow) {
  [sample.titles, sample.pictures] = [[], []];
  for (const row of sample.rows) {
    const example = byRow.get(row);
    if (!example) return;
    sample.titles.push(example.title);
    sample.pictures.push(example.picture);
  }
}

/** @param {ParentNode} parent @param {Saved} saved
 * @param {Panel & {onSettle: (state: State) => void}} [panel] It hears when a control is let go, outside a tour. */
export async function mountOffline(parent, saved, panel) {
  /** @type {Record<string, Example[]>} */
  const byPart = {};
  for (const [part, batches] of Object.entries(saved.examples)) byPart[part] = (await Promise.all(batches.map(unpacked))).flat();
  const all = Object.values(byPart).flat();
  const byRow = new Map(all.map((example) => [example.row, example]));
  for (const scene of [saved.scene, ...saved.tourScenes]) nameDots(scene, byRow);
  const first = byRow.get(saved.view.row ?? -1) ?? all[0];
  /** @type {State} */
  const state = { scene: saved.scene, view: { ...saved.view }, example: first, listing: null };
  /** @type {SavedStep | null} */
  let presented = null;

  /** @param {number | null} step */
  function onStep(step) {
    presented = step === null ? null : saved.tour[step];
    state.scene = presented ? saved.tourScenes[presented.scene] : saved.scene;
    state.example = presented?.example ?? first;
    if (presented) state.view.rule = presented.view.rule;
  }

  function onSettle() {
    const { scene, view } = state;
    const rule = ruleOf(scene, view.rule);
    const position = nearest(rule.parameters, view.parameter);
    const stairOf = (/** @type {Example} */ row) => stairAt(row, rule, position);
    const { kind = "", value = "", index = 0, pages = 1 } = view.query ?? {};
    /** @type {Record<string, (row: Example) => boolean>} */
    const tests = {
      text: (row) => [row.title, row.id].some((text) => text.toLowerCase().includes(String(value).toLowerCase())),
      nodes: (row) => Array.isArray(value) && value.includes(stairOf(row).answer),
      cautious: (row) => stairOf(row).outcome === CAUTIOUS,
      wrong: (row) => stairOf(row).outcome === WRONG,
      rescued: (row) => [CAUTIOUS, SILENT].includes(Number(stairOf(row).outcome)) && row.rules[scene.neverStops].stairs[0].outcome === WRONG,
    };
    // A tour's step may have a rule that the saved rows lack.
    const among = (kind === "text" ? all : byPart[scene.part]).filter((row) => rule.id in row.rules);
    const found = kind ? among.filter(tests[kind]) : [];
    const rows = found.slice(0, LISTED * pages).map((each) => ({ ...each, outcome: Number(stairOf(each).outcome) }));
    view.row ??= (found[index % found.length] ?? state.example).row;
    if (view.row !== state.example?.row) state.example = byRow.get(view.row) ?? state.example;
    state.listing = presented?.view.query === view.query ? presented.listing : { total: found.length, rows };
    if (!presented) panel?.onSettle(state);
  }

  const hasAll = all.length === saved.heldOut;
  const scope = hasAll ? `the ${saved.scene.noun}` : `${counted(all.length)} ${saved.scene.noun} in this file`;
  return mountExplorer(parent, state, { onSettle, onStep, tour: () => saved.tour, scope, panel });
}
