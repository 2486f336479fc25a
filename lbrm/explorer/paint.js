// One frame of the tree, on a canvas.

import { OUTCOMES, cellOf, rowsAt } from "./lookup.js";
import { OUTCOME_COLOURS } from "./words.js";

/** @import { Box } from "./layout.js" */
/** @import { Counts } from "./lookup.js" */
/** @import { Tree } from "./types.js" */

/** The rows that a box shows, by outcome. @param {Box} box @param {Counts} counts */
export function outcomesIn(box, counts) {
  return OUTCOMES.map((outcome) =>
    box.folded.length
      ? box.folded.reduce((sum, node) => sum + counts.within[cellOf(node, outcome)], 0)
      : counts.here[cellOf(box.node, outcome)],
  );
}

/** @param {CanvasRenderingContext2D} pen @param {Box} from @param {Box} to */
function link(pen, from, to) {
  const start = from.x + from.width;
  const middle = (start + to.x) / 2;
  pen.beginPath();
  pen.moveTo(start, from.y);
  pen.bezierCurveTo(middle, from.y, middle, to.y, to.x, to.y);
  pen.stroke();
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Tree} tree
 * @param {Box[]} boxes
 * @param {Counts} counts
 * @param {Set<number>} route The nodes that the chosen row passes.
 * @param {Box | null} pointed
 * @param {(name: string) => string} colour
 */
export function paintTree(pen, tree, boxes, counts, route, pointed, colour) {
  const [ink, accent, paper] = [colour("color"), colour("--accent"), colour("--paper")];
  const fills = OUTCOME_COLOURS.map(colour);
  const splits = boxes.map((box) => outcomesIn(box, counts));
  const totals = splits.map((split) => split.reduce((sum, count) => sum + count));
  const most = Math.max(1, ...totals);
  const entering = Math.max(1, rowsAt(counts.within, boxes[0].node));
  const boxOf = new Map(boxes.filter((box) => !box.isRest).map((box) => [box.node, box]));

  for (const [at, box] of boxes.entries()) {
    const passing = box.isRest ? totals[at] : rowsAt(counts.within, box.node);
    const onRoute = route.has(box.node) && !box.isRest;
    for (const parent of box.isRest ? [box.node] : tree.parents[box.node]) {
      const from = boxOf.get(parent);
      if (!from) continue;
      const lit = onRoute && route.has(parent);
      pen.setLineDash(from === box.parent ? [] : [4, 3]);
      pen.lineWidth = from === box.parent ? Math.max(lit ? 2 : 0.8, (26 * passing) / entering) : 1.5;
      pen.strokeStyle = lit ? accent : ink;
      pen.globalAlpha = lit ? 0.9 : from === box.parent ? 0.24 : 0.55;
      link(pen, from, box);
    }
  }
  pen.setLineDash([]);

  for (const [at, box] of boxes.entries()) {
    const top = Math.round(box.y - box.height / 2);
    const height = Math.round(box.y + box.height / 2) - top;
    /** @param {string} style @param {number} opacity @param {number} x @param {number} width */
    const block = (style, opacity, x, width) => {
      pen.fillStyle = style;
      pen.globalAlpha = opacity;
      pen.fillRect(x, top, width, height);
    };
    block(paper, 1, box.x, box.width);
    block(ink, 0.06, box.x, box.width);
    let x = box.x;
    splits[at].forEach((count, outcome) => {
      block(fills[outcome], Number(colour("--bar-opacity")), x, (box.width * count) / most);
      x += (box.width * count) / most;
    });
    pen.fillStyle = ink;
    pen.globalAlpha = 1;
    pen.textAlign = "left";
    pen.fillText(box.label, box.x + 4, box.y + 0.5);
    pen.textAlign = "right";
    const total = totals[at] >= 1000 ? `${Math.round(totals[at] / 1000)}k` : String(totals[at] || "");
    pen.fillText(total, box.x + box.width - 3, box.y + 0.5);
    if (box === pointed || (route.has(box.node) && !box.isRest)) {
      pen.strokeStyle = box === pointed ? ink : accent;
      pen.lineWidth = 1.5;
      pen.strokeRect(box.x, top, box.width, height);
    }
  }
}
