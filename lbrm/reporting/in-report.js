// The explorer inside a report, with a few example rows and no server.

import { mountExplorer } from "../explorer/explorer.js";
import { CAUTIOUS, WRONG, nearest, ruleOf, stairAt } from "../explorer/lookup.js";

/** @import { State } from "../explorer/explorer.js" */
/** @import { Example, Listing, Scene, TourStep, View } from "../explorer/types.js" */

/** @typedef {TourStep & {scene: number, example: Example, listing: Listing | null}} SavedStep */
/** @type {{scene: Scene, view: View, examples: Example[], tour: SavedStep[], tourScenes: Scene[]}} */
const saved = JSON.parse(document.getElementById("explorer-data")?.textContent ?? "");
/** @type {State} */
const offline = { scene: saved.scene, view: saved.view, example: saved.examples[0], listing: null, tour: saved.tour };
/** @type {SavedStep | null} */
let presented = null;

/** @param {number | null} step */
function onStep(step) {
  presented = step === null ? null : saved.tour[step];
  offline.scene = presented ? saved.tourScenes[presented.scene] : saved.scene;
  offline.example = presented?.example ?? saved.examples[0];
  if (presented) offline.view.rule = presented.view.rule;
}

function findRows() {
  const { scene, view } = offline;
  const rule = ruleOf(scene, view.rule);
  const stairOf = (/** @type {Example} */ row) => stairAt(row, rule, nearest(rule.parameters, view.parameter));
  const { kind, value, index } = view.query ?? { kind: "", value: "", index: 0 };
  /** @type {Record<string, (row: Example) => boolean>} */
  const tests = {
    text: (row) => row.title.toLowerCase().includes(String(value).toLowerCase()),
    nodes: (row) => Array.isArray(value) && value.includes(stairOf(row).answer),
    cautious: (row) => stairOf(row).outcome === CAUTIOUS,
    wrong: (row) => stairOf(row).outcome === WRONG,
    rescued: (row) => stairOf(row).outcome !== WRONG && row.rules[scene.neverStops].stairs[0].outcome === WRONG,
  };
  const found = kind ? saved.examples.filter(tests[kind]) : [];
  const rows = found.map((each) => ({ row: each.row, title: each.title, picture: each.picture, outcome: stairOf(each).outcome }));
  view.row ??= (found[index % found.length] ?? offline.example).row;
  offline.example = saved.examples.find(({ row }) => row === view.row) ?? offline.example;
  offline.listing = presented?.view.query === view.query ? presented.listing : { total: rows.length, rows };
}

mountExplorer(document.getElementById("explorer") ?? document.body, offline, { onSettle: findRows, onStep, hasAllRows: false });
