// Where to write each line's name in a chart: beside the line, and clear of all else.

const [LETTER_WIDTH, SMALL_LETTER_WIDTH, NAME_HEIGHT, GAP] = [6.6, 5.1, 11, 4];
/** The chart is judged in squares of this side. */
const SQUARE = 4;
const TRIES_ALONG_A_LINE = 24;
/** What it costs to cover a square of a line, a square of a name or mark, and to be a pixel further from the line's best point. */
const [ON_A_LINE, ON_A_NAME, PER_PIXEL] = [1, 20, 0.012];
/** What it costs to be near another line, whose name it could be taken for. */
const NEAR_ANOTHER = 0.15;
const FURTHER_OFF = 15;

/** @typedef {{x: number, y: number, width: number, height: number}} Rectangle */

/** The line, with a point in every square that it crosses. @param {number[][]} points */
function traced(points) {
  return points.flatMap(([x, y], at) => {
    const [toX, toY] = points[at + 1] ?? [x, y];
    const parts = Math.min(Math.ceil(Math.hypot(toX - x, toY - y) / SQUARE) || 1, 200);
    return Array.from({ length: parts }, (_, part) => [x + ((toX - x) * part) / parts, y + ((toY - y) * part) / parts]);
  });
}

/** Single points that touch are named together.
 * @template {{text: string, points: number[][]}} Line @param {Line[]} lines @returns {Line[]} */
export function withSharedNames(lines) {
  const touch = (/** @type {Line} */ { points: one }, /** @type {Line} */ { points: other }) =>
    one === other || (one.length === 1 && other.length === 1 && Math.hypot(one[0][0] - other[0][0], one[0][1] - other[0][1]) < NAME_HEIGHT);
  const firsts = lines.map((line) => lines.find((other) => touch(line, other)));
  return lines.flatMap((line) => {
    const texts = lines.filter((_, at) => firsts[at] === line).map(({ text }) => text);
    const telling = texts.filter((text) => !texts.some((other) => other.startsWith(`${text} (`)));
    return texts.length ? [{ ...line, text: telling.join(", ") }] : [];
  });
}

/**
 * @param {{text: string, points: number[][], best: number[]}[]} lines A line may be one point.
 * @param {Rectangle} frame
 * @returns {number[][]} For each, where its text starts.
 */
export function placeNames(lines, frame) {
  const columns = Math.ceil((frame.x + frame.width) / SQUARE) + 8;
  const squareAt = (/** @type {number[]} */ [x, y]) => Math.floor(y / SQUARE) * columns + Math.floor(x / SQUARE);
  const isInside = (/** @type {number[]} */ [x, y]) =>
    x >= frame.x && x <= frame.x + frame.width && y >= frame.y - GAP && y <= frame.y + frame.height + 1;

  /** Sums a grid over a box, after adding to each of its squares.
   * @param {Uint16Array} grid @param {Rectangle} box @param {number} margin @param {number} added */
  function cover(grid, { x, y, width, height }, margin = 0, added = 0) {
    const [first, last] = [squareAt([x - margin, y - margin]), squareAt([x - margin, y + height + margin])];
    const across = Math.ceil((width + 2 * margin) / SQUARE);
    let sum = 0;
    for (let start = first; start <= last; start += columns) {
      for (let square = Math.max(0, start); square < start + across; square++) sum += grid[square] += added;
    }
    return sum;
  }

  // For each line, one point in each of its squares.
  const traces = lines.map(({ points }) => new Map(traced(points).filter(isInside).map((point) => [squareAt(point), point])));
  const costs = new Uint16Array(columns * (Math.ceil((frame.y + frame.height) / SQUARE) + 8));
  for (const trace of traces) for (const square of trace.keys()) costs[square] += ON_A_LINE;
  const crossings = costs.slice();
  const take = (/** @type {Rectangle} */ box) => cover(costs, box, 2, ON_A_NAME);
  for (const [x, y] of lines.map(({ best }) => best).filter(isInside)) take({ x: x - 3, y: y - 3, width: 6, height: 6 });

  /** @param {number} at */
  function placeName(at) {
    const { text, best } = lines[at];
    const small = text.match(/[a-z ]/g)?.length ?? 0;
    const [width, height] = [(text.length - small) * LETTER_WIDTH + small * SMALL_LETTER_WIDTH, NAME_HEIGHT];
    const along = [...traces[at].values()];
    const stride = Math.ceil(along.length / TRIES_ALONG_A_LINE);
    const others = crossings.slice();
    for (const square of traces[at].keys()) others[square] -= ON_A_LINE;
    let [chosen, least] = [{ x: frame.x, y: frame.y, width, height }, Infinity];
    for (const [x, y] of along.filter((_, place) => place % stride === 0)) {
      const distance = PER_PIXEL * Math.hypot(x - best[0], y - best[1]);
      if (distance >= least) continue;
      const corners = [
        ...[x + 2 * GAP, x - 2 * GAP - width].map((left) => [left, y - height / 2]),
        ...[x, x - width / 2, x - width].flatMap((left) => [y - GAP - height, y + GAP].map((top) => [left, top])),
      ];
      // A point has few places, so its name may also stand a line further off.
      const further = along.length > 1 ? [] : corners.map(([left, top]) => [left, top + Math.sign(top + height / 2 - y) * height, FURTHER_OFF]);
      for (const [left, top, extra = 0] of [...corners, ...further]) {
        if (!isInside([left, top]) || !isInside([left + width, top + height])) continue;
        const box = { x: left, y: top, width, height };
        let cost = extra + distance + cover(costs, box);
        if (cost < least) cost += NEAR_ANOTHER * cover(others, box, 2 * GAP);
        if (cost < least) [chosen, least] = [box, cost];
      }
    }
    take(chosen);
    return [chosen.x, chosen.y + height - 1];
  }

  // The shortest lines have the fewest places, and choose first.
  const order = [...lines.keys()].sort((a, b) => traces[a].size - traces[b].size);
  const places = new Map(order.map((at) => [at, placeName(at)]));
  return lines.map((_, at) => places.get(at) ?? []);
}
