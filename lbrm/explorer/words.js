import { html } from "../display/dom.js";

export const OUTCOME_COLOURS = ["--right", "--cautious", "--silent", "--wrong"];

/** @param {number | null} outcome Null where the truth is not known. */
export function swatch(outcome) {
  return html("span", { class: "swatch", style: `background:var(${outcome === null ? "--accent" : OUTCOME_COLOURS[outcome]})` });
}

/** In so many digits, and with no exponent. @param {number} value @param {number} digits */
export function brief(value, digits = 3) {
  if (value > 1e12) return "over a trillion";
  if (value > 0 && value < 1e-9) return "just above 0";
  const [mantissa, power] = Number(value.toPrecision(digits)).toExponential().split("e");
  const decimals = (mantissa.split(".")[1] ?? "").length - Number(power);
  return Number(value.toPrecision(digits)).toFixed(Math.max(0, decimals));
}

/** Made once: `toLocaleString` makes one at each call, and the tree calls in every frame. */
const WHOLE_NUMBERS = new Intl.NumberFormat("en");

/** @param {number} count */
export function counted(count) {
  return WHOLE_NUMBERS.format(Math.round(count));
}

/** As in "1 row" and "2 rows". @param {number} count @param {string} one @param {string} many */
export function countOf(count, one, many = `${one}s`) {
  return `${counted(count)} ${Math.round(count) === 1 ? one : many}`;
}
