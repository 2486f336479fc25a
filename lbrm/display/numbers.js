// Shares and figures as text, exactly as numbers.py words them.

const FINEST_PERCENT = 0.01;

/** @param {number} value */
const withoutNoise = (value) => Number(value.toFixed(9));

/** @param {number} share @param {number} decimals */
export function percent(share, decimals = 0) {
  const value = withoutNoise(100 * share);
  if (value > 0 && value < FINEST_PERCENT) return `<${FINEST_PERCENT}%`;
  if (value > 100 - FINEST_PERCENT && value < 100) return `>${100 - FINEST_PERCENT}%`;
  const isWhole = (/** @type {number} */ each) => each === 0 || each === 100;
  while (isWhole(Number(withDecimals(value, decimals))) && !isWhole(value)) decimals += 1;
  return `${withDecimals(value, decimals)}%`;
}

/** @param {number} value @param {number} decimals */
export function figure(value, decimals = 2) {
  const size = Math.abs(withoutNoise(value));
  if (size) decimals = Math.max(decimals, 1 - Math.floor(Math.log10(size)));
  const [whole, fraction] = withDecimals(size, decimals).split(".");
  const sign = withoutNoise(value) < 0 ? "−" : "";
  return sign + Number(whole).toLocaleString("en") + (fraction ? `.${fraction}` : "");
}

/** Money that was worked out, and is not negative. @param {number} value @param {string} currency */
export function amount(value, currency) {
  const written = value >= 100 ? figure(value, 0) : figure(value).replace(/(\.\d\d\d*?)0+$/, "$1").replace(/\.00$/, "");
  return /\p{L}$/u.test(currency) ? `${written} ${currency}` : currency + written;
}

/** As Python rounds: a value exactly half way goes to the even digit. @param {number} value @param {number} decimals */
function withDecimals(value, decimals) {
  const exact = value.toFixed(decimals + 30);
  const [kept, rest] = [exact.slice(0, -30).replace(/\.$/, ""), exact.slice(-30)];
  return /^50*$/.test(rest) && /[02468]$/.test(kept) ? kept : value.toFixed(decimals);
}
