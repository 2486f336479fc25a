// The tree panel: rows as dots where they stop, with zoom, pointing and the keyboard.

import { html, watcher, write } from "../display/dom.js";
import { dotMover, dotsFor, peaksOf, staircasesOf } from "./dots.js";
import { labelsOf } from "./labels.js";
import { branchOf, layOut, roomForDots, total, withDescendants } from "./layout.js";
import { OUTCOMES, cellOf, lineage, pathOf, stairAt, stopCounter } from "./lookup.js";
import { TREE_COLOURS, fontOf, paintTree, secondLinksOf } from "./paint.js";
import { nameOfPlace, treeTip } from "./tree-tip.js";
import { countOf, swatch } from "./words.js";

/** @import { Dot } from "./dots.js" */
/** @import { Layout, Place } from "./layout.js" */
/** @import { Drawing, Frame } from "./paint.js" */
/** @import { Actions, Steps, TreeMoment } from "./types.js" */

const KEYS_HELP = "Arrow keys move between nodes, Space between a node’s rows. Enter opens either, and Escape goes back.";

/** @param {Layout} layout @param {Int32Array} stops @returns {Frame["counts"]} */
function countsOf({ places, placeOf }, stops) {
  const counts = new Map(places.map((place) => [place, { stopping: OUTCOMES.map(() => 0), reaching: 0 }]));
  const of = (/** @type {Place} */ place) => /** @type {{stopping: number[], reaching: number}} */ (counts.get(place));
  placeOf.forEach((place, node) => {
    const { stopping } = of(place);
    for (const outcome of OUTCOMES) stopping[outcome] += stops[cellOf(node, outcome)];
  });
  for (const place of places.toReversed()) {
    of(place).reaching = total(of(place).stopping) + total(place.children.map((child) => of(child).reaching));
  }
  return counts;
}

/** @param {Actions} actions
 * @returns {{element: HTMLElement, draw: (moment: TreeMoment) => void, focus: () => void}} */
export function treePanel({ move, settle }) {
  /** @type {TreeMoment} */
  let now;
  /** @type {ReturnType<typeof stopCounter>} */
  let stopsAt;
  /** @type {Drawing} */
  let drawing;
  /** @type {ReturnType<typeof dotMover>} */
  let mover;
  /** @type {Frame} */
  let frame;
  /** @type {Frame["pointed"]} */
  let pointed = null;
  /** Some children of a node that has too many to name at once. @type {{of: number, nodes: number[]} | null} */
  let page = null;
  let size = { width: 0, height: 0 };
  let [animation, paintedAt] = [0, 0];
  const [layoutChanged, positionChanged, frameChanged] = [watcher(), watcher(), watcher()];
  const stillness = matchMedia("(prefers-reduced-motion: reduce)");

  const canvas = html("canvas", {
    tabindex: 0,
    role: "application",
    "aria-label": `The class tree. ${KEYS_HELP}`,
    onpointermove: (/** @type {PointerEvent} */ event) => point(under(event)),
    onpointerleave: () => point(null),
    onblur: () => point(null),
    onclick: (/** @type {MouseEvent} */ event) => open(under(event)),
    onkeydown: press,
  });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const [tip, crumbs] = [treeTip(), html("div", { class: "crumbs" })];
  const [key, scale] = [html("span", { class: "key" }), html("span", { class: "scale quiet" })];
  const stage = html("div", { class: "drawing" }, canvas, tip.element);
  new ResizeObserver(() => {
    size = { width: stage.clientWidth, height: stage.clientHeight };
    move({});
  }).observe(stage);

  /** More than 1 while presenting. */
  const enlargement = () => canvas.getBoundingClientRect().width / size.width || 1;

  /** A dot, or else the deepest place whose band and column it is in. @param {MouseEvent} event @returns {Frame["pointed"]} */
  function under({ clientX, clientY }) {
    if (!drawing) return null;
    const { left, top } = canvas.getBoundingClientRect();
    const [x, y] = [(clientX - left) / enlargement(), (clientY - top) / enlargement()];
    const { places, pitch, columnWidth } = drawing.layout;
    const distance = (/** @type {Dot} */ dot) => Math.hypot(dot.x - x, dot.y - y);
    const [dot] = drawing.dots.filter((each) => each.place && distance(each) < 0.75 * pitch).sort((a, b) => distance(a) - distance(b));
    if (dot?.place) return { place: dot.place, dot };
    const place = places.findLast((each) => y >= each.top && y < each.top + each.height && x >= (each.column - 0.1) * columnWidth);
    return place ? { place } : null;
  }

  /** @param {Frame["pointed"]} target */
  function point(target) {
    if (target?.place === pointed?.place && target?.dot === pointed?.dot) return;
    pointed = target;
    canvas.style.cursor = target ? "pointer" : "";
    move({});
  }

  /** A dot's risk path; a node's rows and its branch; or what a line has folded. @param {Frame["pointed"]} target */
  function open(target) {
    if (!target) return;
    const [{ place, dot }, { tree, sample }] = [target, now.scene];
    if (dot) return settle({ row: sample.rows[dot.index] });
    const [{ nodes, parent }, [node]] = [place, place.nodes];
    if (parent && nodes.length > 1) {
      page = parent.parent ? null : { of: parent.nodes[0], nodes };
      return settle({ query: null, zoom: parent.nodes[0] });
    }
    const query = { kind: "nodes", value: nodes, words: `stop at ${nameOfPlace(tree, place)}`, index: 0 };
    settle(tree.parents.some((parents) => parents.includes(node)) ? { query, zoom: node } : { query });
  }

  /** @param {number} node */
  function zoomOut(node) {
    page = null;
    canvas.focus({ preventScroll: true }); // the button that was pressed is about to go
    settle({ query: null, zoom: node });
  }

  /** @param {KeyboardEvent} event */
  function press(event) {
    if (!drawing) return;
    const [{ view, scene }, { places }] = [now, drawing.layout];
    const { place, dot } = pointed ?? { place: places[0] };
    const column = places.filter(({ x }) => x === place.x);
    const rows = (mover.dotsAt.get(place) ?? []).toSorted((a, b) => a.slot - b.slot);
    if (event.shiftKey) rows.reverse();
    const go = (/** @type {Place | null | undefined} */ to) => point({ place: to ?? place });
    /** @type {Record<string, () => void>} */
    const keys = {
      ArrowUp: () => go(column[column.indexOf(place) - 1]),
      ArrowDown: () => go(column[column.indexOf(place) + 1]),
      ArrowLeft: () => go(place.parent),
      ArrowRight: () => go(place.children[0]),
      " ": () => point({ place, dot: rows[dot ? rows.indexOf(dot) + 1 : 0] }),
      Enter: () => open({ place, dot }),
      Escape: () => (dot ? go(place) : zoomOut(page ? view.zoom : Math.max(0, scene.tree.mainParents[view.zoom]))),
    };
    if (!(event.key in keys)) return;
    event.preventDefault();
    keys[event.key]();
  }

  /** @param {Steps} steps */
  function arrange(steps) {
    const [{ tree, rows, sample }, { zoom }] = [now.scene, now.view];
    const sharpness = devicePixelRatio * enlargement();
    Object.assign(canvas, { width: size.width * sharpness, height: size.height * sharpness });
    pen.scale(sharpness, sharpness);
    Object.assign(pen, { textBaseline: "middle", textRendering: "geometricPrecision" });
    const below = branchOf(tree, zoom, page && page.nodes);
    const named = staircasesOf(steps).slice(0, sample.titles.length);
    const { dots, rowsPerDot } = dotsFor(named, rows, new Set(withDescendants(below, [zoom])), roomForDots(size));
    const layout = layOut(tree, below, zoom, peaksOf(dots, below, zoom, tree.names.length), size);
    const { fontFamily } = getComputedStyle(canvas);
    const labels = labelsOf(tree, layout, (text, isInner) => {
      pen.font = fontOf(layout.fontSize, fontFamily, isInner);
      return pen.measureText(text).width;
    });
    const reaching = [0, now.rule.parameters.length - 1].map((end) => countsOf(layout, stopsAt(end)).get(layout.places[0])?.reaching ?? 0);
    drawing = { layout, labels, secondLinks: secondLinksOf(tree, layout), dots, rowsPerDot, rows: Math.max(...reaching), fontFamily };
    mover = dotMover(dots, layout);
    const place = document.activeElement === canvas && layout.placeOf.get(pointed?.place.nodes[0] ?? -1);
    pointed = place ? { place } : null;
    const above = lineage(tree, zoom).slice(0, page ? undefined : -1);
    crumbs.replaceChildren(...above.map((node) => html("button", { onclick: () => zoomOut(node) }, `‹ ${tree.names[node]}`)));
    write(scale, `1 dot = ${countOf(rowsPerDot, "row")}`);
  }

  /** Paints, and goes on while any dot is on its way. */
  function paint() {
    const elapsed = performance.now() - paintedAt;
    paintedAt += elapsed;
    animation = mover.advance(stillness.matches ? Infinity : elapsed) ? requestAnimationFrame(paint) : 0;
    canvas.ariaBusy = String(animation > 0);
    pen.clearRect(0, 0, size.width, size.height);
    paintTree(pen, drawing, frame);
  }

  /** The places that the chosen row passes, down to its answer. @param {TreeMoment} moment */
  function routeOf({ scene, rule, position, example }) {
    if (!example) return [];
    const { answer } = stairAt(example, rule, position);
    const path = pathOf(scene.tree, example, answer);
    return [...new Set(path.slice(0, path.indexOf(answer) + 1).flatMap((node) => drawing.layout.placeOf.get(node) ?? []))];
  }

  /** @param {TreeMoment} moment */
  function draw(moment) {
    now = moment;
    const { scene, view, rule, position, example } = moment;
    if (!key.children.length) key.append(...scene.outcomes.map((words, outcome) => html("span", {}, swatch(outcome), words)));
    if (!rule.stops || !rule.steps || !size.width || !size.height) return; // its counts are on their way, or it is hidden
    if (page?.of !== view.zoom) page = null;
    const isNew = layoutChanged(rule.stops, view.zoom, page, size, document.fonts.status);
    if (isNew) {
      stopsAt = stopCounter(scene.tree, rule.stops);
      arrange(rule.steps);
    }
    if (positionChanged(mover, position)) mover.aim(position);
    if (isNew) mover.advance(Infinity);
    if (pointed?.dot && pointed.dot.place !== pointed.place) pointed = { place: pointed.place };
    const style = getComputedStyle(canvas);
    if (!frameChanged(drawing, position, pointed, example, style.color)) return;
    const counts = countsOf(drawing.layout, stopsAt(position));
    const chosen = drawing.dots.find(({ index }) => !view.own && scene.sample.rows[index] === example?.row);
    const colours = Object.fromEntries(TREE_COLOURS.map((name) => [name, style.getPropertyValue(name)]));
    frame = { counts, dotsAt: mover.dotsAt, route: routeOf(moment), chosen, pointed, colours };
    const pointedCounts = pointed && counts.get(pointed.place);
    if (pointed?.dot) tip.ofDot(scene, pointed.dot, size);
    else if (pointed && pointedCounts) tip.ofPlace(scene, pointed.place, pointedCounts);
    else tip.element.hidden = true;
    if (animation) return;
    paintedAt = performance.now();
    paint();
  }

  const heading = html("div", { class: "tree-heading" }, crumbs, key, scale);
  const element = html("section", { class: "card tree", "data-part": "tree", "aria-label": "Where the answers stop" }, heading, stage);
  return { element, draw, focus: () => canvas.focus({ preventScroll: true }) };
}
