// Deciding one row at a time. A step shows at once, and is repeated to Python until it is confirmed.

import { html, write } from "../../../display/dom.js";
import { counted } from "../../../explorer/words.js";

/**
 * @typedef {object} Row
 * @property {number} place In the queue.
 * @property {string[]} texts
 * @property {string} picture A data URL, or empty.
 * @property {[string, string][]} facts Its other columns.
 * @property {boolean} isAudit
 * @property {string} answer How far the policy got; empty in an audit.
 * @property {number[]} candidates
 *
 * @typedef {object} Step
 * @property {string} id
 * @property {number} place
 * @property {number | null} node Null undoes the row's mark.
 *
 * @typedef {object} Review
 * @property {string} review Its key.
 * @property {number} size
 * @property {number} auditRows
 * @property {number} decided
 * @property {number} skipped
 * @property {[number, number][]} marks The latest few, as a place and a node.
 * @property {string[]} steps The ids of those that Python has taken.
 * @property {Row[]} rows Those of the marks, and the next few without one.
 * @property {string[]} paths Of each node.
 * @property {string[]} ids
 */

const SKIPPED = 0;
const MOST_MATCHES = 5;

/** @type {WeakMap<ParentNode, ReturnType<typeof mount>>} */
const mounted = new WeakMap();

/** Python's state, with the steps that it has not heard of. @param {Review} review @param {Step[]} pending */
function withSteps(review, pending) {
  const marks = new Map(review.marks);
  const counts = { decided: review.decided, skipped: review.skipped };
  const kind = (/** @type {number} */ node) => (node === SKIPPED ? "skipped" : "decided");
  for (const { place, node } of pending) {
    const before = marks.get(place);
    if (before !== undefined) counts[kind(before)] -= 1;
    marks.delete(place);
    if (node !== null) {
      marks.set(place, node);
      counts[kind(node)] += 1;
    }
  }
  const known = [...marks].filter(([place]) => review.rows.some((row) => row.place === place));
  return { ...counts, last: known.at(-1), row: review.rows.find((row) => !marks.has(row.place)) };
}

/** Without case or accents. @param {string} text */
const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

/** The classes that have every word, those with it in their own name or id first. @param {Review} review @param {string} query */
function matches({ paths, ids }, query) {
  const words = folded(query).split(/\s+/).filter(Boolean);
  const found = [];
  for (let node = 1; words.length && node < paths.length; node++) {
    const [path, id] = [folded(paths[node]), folded(ids[node])];
    if (paths[node] === paths[node - 1] || !words.every((word) => path.includes(word) || id.includes(word))) continue;
    const name = path.split(" > ").at(-1) ?? "";
    const isExact = [name, id].includes(words.join(" "));
    const hits = words.filter((word) => name.includes(word) || id.startsWith(word)).length;
    found.push({ node, merit: hits + (isExact ? words.length : 0) });
  }
  return found.sort((one, other) => other.merit - one.merit).map(({ node }) => node);
}

/** A class's name, under the classes above it. @param {Review} review @param {number} node */
function className({ paths, ids }, node) {
  const above = paths[node].split(" > ");
  const name = `${above.pop()} ${ids[node]}`.trim();
  return html("span", { class: "grow" }, html("b", {}, name), html("span", { class: "quiet above" }, above.join(" › ")));
}

/** @param {Row} row */
function rowCard(row) {
  const facts = row.facts.map(([name, value]) => html("span", {}, html("span", { class: "quiet" }, `${name} `), value));
  const kind = row.isAudit ? "An audit row, drawn at random. Please decide every one." : row.answer && `The policy got no further than “${row.answer}”.`;
  return [
    html("p", { class: "quiet" }, kind),
    row.picture && html("img", { src: row.picture, alt: "The picture to decide on" }),
    ...row.texts.map((text) => html("p", { class: "text" }, text)),
    html("div", { class: "facts" }, ...facts),
  ];
}

/** @param {ParentNode} parent @param {Review} review */
function mount(parent, review) {
  const storage = `lbrm-steps-${review.review}`;
  /** They outlast a reload. @type {Step[]} */
  let pending = JSON.parse(sessionStorage.getItem(storage) ?? "[]");
  /** @type {(steps: Step[]) => void} */
  let report;
  let now = withSteps(review, pending);
  let [hasReported, highlighted, shownPlace] = [false, 0, -1];

  const progress = html("p", { class: "progress", "data-part": "progress" });
  const bar = html("progress", { max: review.size, "aria-label": "Rows decided or skipped" });
  const card = html("div", { class: "row", "data-part": "row", "aria-live": "polite" });
  const [candidates, results, last] = [html("div", { class: "choices" }), html("div", { class: "choices" }), html("span", { class: "quiet last" })];
  const search = html("input", { type: "search", placeholder: "Search all classes (press /)", "aria-label": "Search all classes", oninput: drawMatches, onkeydown: onSearchKey });
  const skip = html("button", { onclick: () => mark(SKIPPED) }, html("kbd", {}, "S"), "Skip");
  const undo = html("button", { onclick: undoLast }, html("kbd", {}, "U"), "Undo");

  /** @param {number} place @param {number | null} node */
  function step(place, node) {
    pending.push({ id: Math.random().toString(36).slice(2), place, node });
    sessionStorage.setItem(storage, JSON.stringify(pending));
    report([...pending]);
    draw();
  }

  /** @param {number | undefined} node */
  function mark(node) {
    if (now.row && node !== undefined) step(now.row.place, node);
  }

  function undoLast() {
    if (now.last) step(now.last[0], null);
  }

  function drawMatches() {
    const found = matches(review, search.value);
    highlighted = 0;
    const buttons = found.slice(0, MOST_MATCHES).map((node) => html("button", { onclick: () => mark(node) }, className(review, node)));
    const rest = found.length - buttons.length;
    const remark = rest ? `${counted(rest)} more; type on.` : search.value.trim() && !found.length && "No class has these words.";
    results.replaceChildren(...buttons, html("p", { class: "quiet" }, remark));
    candidates.hidden = Boolean(search.value.trim());
    highlight();
  }

  function highlight() {
    results.querySelectorAll("button").forEach((button, at) => button.classList.toggle("highlighted", at === highlighted));
  }

  /** @param {KeyboardEvent} event */
  function onSearchKey(event) {
    const buttons = results.querySelectorAll("button");
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (move && buttons.length) {
      event.preventDefault();
      highlighted = (highlighted + move + buttons.length) % buttons.length;
      highlight();
    } else if (event.key === "Enter") buttons[highlighted]?.click();
    else if (event.key === "Escape") leaveSearch();
  }

  function leaveSearch() {
    search.value = "";
    search.blur();
    drawMatches();
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    if (!element.isConnected) return removeEventListener("keydown", onKey);
    const isTyping = event.target instanceof Element && event.target.closest("input, textarea, select");
    if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey || !element.offsetParent) return;
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = { s: () => mark(SKIPPED), u: undoLast, "/": () => search.focus() };
    for (const rank of [1, 2, 3]) actions[rank] = () => mark(now.row?.candidates[rank - 1]);
    const action = actions[event.key.toLowerCase()];
    if (action === undefined) return;
    event.preventDefault();
    action();
  }

  /** Only when it is another row, so that nothing moves under a click or while one types. */
  function drawRow() {
    const { row } = now;
    const isDone = now.decided + now.skipped >= review.size;
    const ending = review.size ? "That was the last row." : "No row needs a person.";
    card.replaceChildren(html("div", {}, ...(row ? rowCard(row) : [html("p", { class: "text" }, isDone ? ending : "…")])));
    const buttons = (row?.candidates ?? []).map((node, at) => html("button", { onclick: () => mark(node) }, html("kbd", {}, String(at + 1)), className(review, node)));
    candidates.replaceChildren(...buttons);
    skip.disabled = search.disabled = !row;
    leaveSearch();
  }

  function draw() {
    now = withSteps(review, pending);
    if ((now.row?.place ?? -2) !== shownPlace) drawRow();
    shownPlace = now.row?.place ?? -2;
    const skipped = now.skipped ? `, and ${counted(now.skipped)} skipped` : "";
    const audit = review.auditRows ? ` The first ${counted(review.auditRows)} are the audit.` : "";
    write(progress, `${counted(now.decided)} of ${counted(review.size)} rows are decided${skipped}.${audit}`);
    bar.value = now.decided + now.skipped;
    undo.disabled = !now.last;
    write(last, !now.last ? "" : now.last[1] === SKIPPED ? "The last row was skipped." : `The last row: ${review.paths[now.last[1]].split(" > ").at(-1)}`);
  }

  const choices = html("div", { class: "choices" }, search, candidates, results, html("div", { class: "line" }, skip, undo, last));
  const element = html("div", { class: "lbrm deciding" }, progress, bar, html("div", { class: "panels" }, card, choices));
  parent.append(element);
  addEventListener("keydown", onKey);
  return {
    key: review.review,
    element,
    /** @param {Review} next @param {typeof report} send */
    update(next, send) {
      [review, report] = [next, send];
      pending = pending.filter(({ id }) => !next.steps.includes(id));
      sessionStorage.setItem(storage, JSON.stringify(pending));
      if (pending.length && !hasReported) report([...pending]);
      hasReported = true;
      draw();
    },
  };
}

/** @param {{parentElement: ParentNode, data: Review, setStateValue: (name: string, value: unknown) => void}} component */
export default function render({ parentElement, data, setStateValue }) {
  let own = mounted.get(parentElement);
  if (own?.key !== data.review) {
    own?.element.remove();
    mounted.set(parentElement, (own = mount(parentElement, data)));
  }
  own.update(data, (steps) => setStateValue("report", { review: data.review, steps }));
}
