import { html } from "../display/dom.js";

export const OUTCOMES = ["right", "too cautious", "wrong"];
export const OUTCOME_COLOURS = ["--right", "--cautious", "--wrong"];

/** @param {number} outcome */
export function swatch(outcome) {
  return html("span", { class: "swatch", style: `background:var(${OUTCOME_COLOURS[outcome]})` });
}

/** @param {number} value @param {number} digits */
export function brief(value, digits = 3) {
  const rounded = Number(value.toPrecision(digits));
  const size = Math.abs(rounded);
  return size && (size >= 1e6 || size < 1e-4) ? rounded.toExponential() : String(rounded);
}

/** @param {number} share */
export function percent(share) {
  return `${Math.round(100 * share)}%`;
}

/** @param {number} count */
export function counted(count) {
  return count.toLocaleString("en");
}

/** Whole numbers in these proportions that sum to 100. @param {number[]} counts */
export function ofHundred(counts) {
  const total = counts.reduce((sum, count) => sum + count);
  const exact = counts.map((count) => (100 * count) / total);
  const whole = exact.map(Math.floor);
  const spare = 100 - whole.reduce((sum, count) => sum + count);
  const byRemainder = [...exact.keys()].sort((a, b) => (exact[b] % 1) - (exact[a] % 1));
  for (const at of byRemainder.slice(0, spare)) whole[at] += 1;
  return whole;
}
