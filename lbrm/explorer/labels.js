// The names in the tree: wrapped or cut to fit, and never so that two siblings read alike.

import { NAME_MARGIN } from "./paint.js";
import { counted } from "./words.js";

/** @import { Layout, Place } from "./layout.js" */
/** @import { Tree } from "./types.js" */

/** @typedef {{lines: string[], width: number}} Label */
/** @typedef {(text: string) => boolean} Fits */

const MOST_LINES = 2;
/** In columns. */
const WIDEST_NAME = 1.3;
const MOST_LISTED = 3;
const MOST_LETTERS = 200;
/** A cut name shows this many letters past those that it shares with a sibling. */
const TELLING_LETTERS = 3;
/** And this many of its first, where it must be cut at both ends. */
const HEAD_LETTERS = 8;

/** @param {string} text @param {Fits} fits */
function cut(text, fits) {
  if (fits(text)) return text;
  const letters = [...text].slice(0, MOST_LETTERS);
  const first = (/** @type {number} */ count) => letters.slice(0, count).join("").replace(/[\s,;]+$/, "") + "…";
  let [low, high] = [0, letters.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (fits(first(middle))) low = middle;
    else high = middle;
  }
  return first(low);
}

/** @param {string} one @param {string} other */
function sharedLength(one, other) {
  let at = 0;
  while (at < one.length && one[at] === other[at]) at++;
  return at;
}

/** Cut at its end or, if that would lose what sets it apart from a sibling, in its middle.
 * @param {string} name @param {string[]} siblings @param {Fits} fits */
function shortened(name, siblings, fits) {
  const plain = cut(name, fits);
  if (plain === name) return name;
  const shared = siblings.filter((other) => other !== name).map((other) => Math.min(sharedLength(name, other), name.length - 1));
  const partings = [...new Set(shared)].filter((at) => at >= TELLING_LETTERS && at + TELLING_LETTERS >= plain.length).sort((a, b) => a - b);
  if (!partings.length) return plain;
  const last = partings[partings.length - 1];
  const wordAt = (/** @type {number} */ at) => name.lastIndexOf(" ", at) + 1;
  // The most telling first: all from the first parting, from the word of the last, and from its letter.
  for (const start of [wordAt(partings[0]), wordAt(last), last - 2].filter((each) => each > 0)) {
    const telling = name.slice(start, last + 2 * TELLING_LETTERS) + (last + 2 * TELLING_LETTERS < name.length ? "…" : "");
    if (!fits(`…${telling}`)) continue;
    const tail = fits(`${name.slice(0, HEAD_LETTERS)}… ${name.slice(start)}`) ? name.slice(start) : null;
    const head = cut(name.slice(0, tail ? start : Math.min(start, HEAD_LETTERS)).trimEnd() + "…", (text) => fits(`${text} ${tail ?? telling}`));
    return cut((head.length > TELLING_LETTERS ? `${head} ` : "…") + name.slice(start), fits);
  }
  return plain;
}

/** @param {string} text @param {Fits} fitsALine */
function wrapped(text, fitsALine) {
  /** @type {string[]} */
  const lines = [];
  for (const word of text.split(" ")) {
    if (lines.length && fitsALine(`${lines.at(-1)} ${word}`)) lines[lines.length - 1] += ` ${word}`;
    else lines.push(word);
  }
  return lines;
}

/** As many names as fit a line, or else one that is whole, and the number of the others.
 * @param {string[]} names @param {string[]} siblings @param {Fits} fits @param {Fits} fitsALine */
function listed(names, siblings, fits, fitsALine) {
  const rest = (/** @type {number} */ shown) => (shown < names.length ? ` +${counted(names.length - shown)}` : "");
  const first = (/** @type {number} */ shown) => names.slice(0, shown).join(names.some((name) => name.includes(",")) ? "; " : ", ") + rest(shown);
  let shown = 0;
  while (shown < Math.min(MOST_LISTED, names.length) && fitsALine(first(shown + 1))) shown++;
  if (shown) return first(shown);
  const fitsWithRest = (/** @type {string} */ text) => fits(text + rest(1));
  return (names.slice(0, MOST_LISTED).find(fitsWithRest) ?? shortened(names[0], siblings, fitsWithRest)) + rest(1);
}

/** @param {Tree} tree @param {Layout} layout @param {(text: string, isInner: boolean) => number} measure
 * @returns {Map<Place, Label>} */
export function labelsOf(tree, { places, columnWidth, fontSize }, measure) {
  const namesIn = (/** @type {Place} */ place) => place.nodes.map((node) => tree.names[node]);
  const inner = places.filter(({ children }) => children.length);
  /** An inner name may pass the sides of its column, where its neighbours leave room. @param {Place} place */
  function roomOf({ column, y }) {
    const beside = inner.filter((other) => Math.abs(other.column - column) === 1 && Math.abs(other.y - y) < 3 * fontSize);
    const widest = Math.max(0, ...beside.map((other) => Math.min(columnWidth, measure(namesIn(other)[0], true))));
    return Math.min((column ? WIDEST_NAME : 1) * columnWidth, 2 * columnWidth - widest - NAME_MARGIN);
  }

  const labels = new Map();
  for (const family of [[places[0]], ...places.map((place) => place.children)]) {
    const [siblings, taken] = [family.flatMap(namesIn), new Set()];
    for (const place of family) {
      const isInner = place.children.length > 0;
      // A line's name may take the place of its link, as far back as the bend.
      const width = isInner ? roomOf(place) : place.x - place.column * columnWidth - 2 * NAME_MARGIN;
      const height = isInner ? Math.min(place.y, ...place.slots.map(({ y }) => y)) - place.top : place.height;
      const fitsALine = (/** @type {string} */ text) => measure(text, isInner) <= width;
      const most = Math.max(1, Math.min(MOST_LINES, Math.floor(height / (fontSize + 1))));
      const fits = (/** @type {string} */ text) => {
        const lines = wrapped(text, fitsALine);
        return lines.length <= most && lines.every(fitsALine);
      };
      let text = listed(namesIn(place), siblings, fits, fitsALine);
      if (taken.has(text)) {
        const number = ` (${family.indexOf(place) + 1})`;
        text = cut(text, (start) => fits(start + number)) + number;
      }
      taken.add(text);
      const lines = wrapped(text, fitsALine);
      labels.set(place, { lines, width: Math.max(...lines.map((line) => measure(line, isInner))) });
    }
  }
  return labels;
}
