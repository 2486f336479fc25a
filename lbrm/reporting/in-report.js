// The explorer inside a report, with a few example rows and no server.

import { mountExplorer } from "../explorer/explorer.js";
import { CAUTIOUS, WRONG, nearest, ruleOf, stairAt } from "../explorer/lookup.js";

/** @import { State } from "../explorer/explorer.js" */
/** @import { Example, Scene, View } from "../explorer/types.js" */

/** @type {{scene: Scene, view: View, examples: Example[]}} */
const saved = JSON.parse(document.getElementById("explorer-data")?.textContent ?? "");
/** @type {State} */
const offline = { scene: saved.scene, view: saved.view, example: saved.examples[0], listing: null };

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
  offline.listing = { total: rows.length, rows };
}

mountExplorer(document.getElementById("explorer") ?? document.body, offline, { onSettle: findRows, hasAllRows: false });
