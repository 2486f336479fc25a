// A student's challenges and the text that they hand in. Figures are looked up in the explorer's scene.

import { html, write } from "../../display/dom.js";
import { metricsAt, nearest, ruleOf } from "../../explorer/lookup.js";
import { brief } from "../../explorer/words.js";

/** @import { Saved } from "../../explorer/offline.js" */
/** @import { Metric, Moment, Scene, View } from "../../explorer/types.js" */

/**
 * @typedef {object} Target As challenges.py makes it.
 * @property {string} words
 * @property {string} standing With {} for the present value.
 * @property {number[]} outcomes The figure is the percentage of rows with these, unless it is a metric.
 * @property {Metric | ""} metric
 * @property {number} decimals
 * @property {boolean} isMost
 * @property {number} limit
 */

/** @typedef {{rule: string, parameter: number, alpha: number}} Setting */
/** @typedef {{title: string, task: string, targets: Target[], start: Setting, alpha: number | null, barred: string | null}} Challenge */
/** @typedef {{setting?: Setting, solution?: Setting, reasoning?: string}} Attempt The last setting, and the last that solved it. */
/** @typedef {{student: number, open: number, attempts: Record<string, Attempt>}} Work */

/** Each condition, whether it holds, and how it stands. @param {Scene} scene @param {View} view @param {Challenge} challenge @param {Setting} setting */
function conditionsOf(scene, view, { targets, alpha, barred }, setting) {
  const rule = ruleOf(scene, setting.rule);
  const at = nearest(rule.parameters, setting.parameter);
  const rowsWith = (/** @type {number[]} */ outcomes) => outcomes.reduce((sum, outcome) => sum + rule.counts[at][outcome], 0);
  const conditions = targets.map(({ words, standing, outcomes, metric, decimals, isMost, limit }) => {
    const value = metric ? metricsAt(rule, at, { ...view, ...setting })[metric] : (100 * rowsWith(outcomes)) / rowsWith([...rule.counts[at].keys()]);
    const shown = value.toFixed(decimals);
    return { words, holds: isMost ? value <= limit : value >= limit, now: metric ? shown : `${shown}%`, said: standing.replace("{}", shown) };
  });
  if (alpha !== null) conditions.unshift({ words: `α = ${alpha}`, holds: setting.alpha === alpha, now: String(setting.alpha), said: "" });
  if (barred) conditions.unshift({ words: "another rule", holds: rule.id !== barred, now: rule.title, said: "" });
  return conditions;
}

/**
 * @param {{name: string, id: string, explorer: Saved, variants: Challenge[][]}} file
 * @param {Work} work
 * @param {(change: (work: Work) => void) => void} keep The only way to change the work.
 * @param {(view: Partial<View>) => void} setView
 */
export function assignment(file, work, keep, setView) {
  const { scene, view: firstView } = file.explorer;
  const variant = () => file.variants[work.student - 1] ?? [];
  const attemptAt = (/** @type {number} */ at) => work.attempts[`${work.student} ${at}`] ?? {};
  const record = (/** @type {Attempt} */ news) => keep(({ attempts }) => Object.assign((attempts[`${work.student} ${work.open}`] ??= {}), news));

  const number = html("input", { type: "text", inputmode: "numeric", size: 4, onchange: chooseStudent });
  const [choices, task] = [html("div", { class: "line wrap grow" }), html("p", { class: "task" })];
  const [conditions, verdict] = [html("div", { class: "line wrap conditions" }), html("b", { class: "solved", role: "status" })];
  const reasoning = html("input", { type: "text", class: "grow", maxlength: 500, placeholder: "In a sentence: what did you trade for what?" });
  reasoning.addEventListener("input", () => record({ reasoning: reasoning.value }));
  const progress = html("div", { class: "line wrap" }, conditions, verdict, html("label", { class: "line grow why" }, "Why?", reasoning));
  const element = html(
    "section",
    { class: "lbrm assignment", "aria-label": "Your challenges", hidden: true },
    html("div", { class: "line wrap" }, html("label", { class: "line" }, "Your number", number), choices),
    task,
    progress,
  );

  const text = html("textarea", { readonly: true, rows: 24, "aria-label": "The text to hand in" });
  const download = html("a", { class: "primary" }, "Save it as a file");
  const words = "Copy this text, or save it, and give it to your teacher. It is written from your challenges.";
  const handIn = html("section", { class: "lbrm hand-in", "aria-label": "Hand in", hidden: true }, html("div", { class: "line wrap" }, html("p", { class: "grow" }, words), download), text);

  function chooseStudent() {
    const typed = Number(number.value.trim());
    keep((each) => (each.student = file.variants[typed - 1] ? typed : 0));
    openChallenge(0);
  }

  /** @param {number} at */
  function openChallenge(at) {
    keep((each) => (each.open = at));
    const challenge = variant()[at];
    progress.hidden = !challenge;
    const isFocused = choices.contains(document.activeElement);
    const buttons = variant().map((_, place) => html("button", { "aria-current": String(place === at), onclick: () => openChallenge(place) }));
    choices.replaceChildren(...buttons);
    if (isFocused) buttons[at].focus();
    if (!challenge) {
      const asked = `Enter the number that your teacher gave you, from 1 to ${file.variants.length}. It decides your costs and targets.`;
      return write(task, work.student ? "These data leave too little to trade for a fair challenge." : asked);
    }
    write(task, challenge.task);
    showAttempts();
    conditions.replaceChildren();
    setView({ ...(attemptAt(at).setting ?? challenge.start), follow: false, query: null });
  }

  /** @param {{view: View}} state */
  function onSettle({ view }) {
    const challenge = variant()[work.open];
    if (element.hidden || !challenge) return;
    const setting = { rule: view.rule, parameter: view.parameter, alpha: view.alpha };
    const isSolved = conditionsOf(scene, view, challenge, setting).every(({ holds }) => holds);
    record(isSolved ? { setting, solution: setting } : { setting });
  }

  /** @param {Moment} moment */
  function draw({ view }) {
    const challenge = variant()[work.open];
    if (element.hidden || !challenge) return;
    const standing = conditionsOf(scene, view, challenge, view);
    standing.forEach(({ words, holds, now }, at) => {
      const chip = conditions.children[at] ?? conditions.appendChild(html("span"));
      chip.classList.toggle("holds", holds);
      write(chip, `${holds ? "✓" : "✗"} ${words} (now ${now})`);
    });
    write(verdict, standing.every(({ holds }) => holds) ? "Solved" : "");
    tickSolved();
  }

  function tickSolved() {
    [...choices.children].forEach((button, at) => write(button, `${attemptAt(at).solution ? "✓" : `${at + 1}.`} ${variant()[at].title}`));
  }

  /** @param {Challenge} challenge @param {number} at */
  function account(challenge, at) {
    const { solution, setting = solution, reasoning: why } = attemptAt(at);
    const lines = [`${at + 1}. ${challenge.title}: ${solution ? "solved" : "not solved"}`, `Targets: ${challenge.targets.map((each) => each.words).join(", and ")}`];
    const reported = solution ?? setting;
    if (reported) {
      const { fullName, symbol, parameters } = ruleOf(scene, reported.rule);
      const value = parameters.length > 1 ? `, ${symbol} = ${brief(parameters[nearest(parameters, reported.parameter)], 6)}` : "";
      const figures = new Set(conditionsOf(scene, firstView, challenge, reported).flatMap(({ said }) => said || []));
      lines.push(`Setting: ${fullName}${value}, α = ${reported.alpha}`, `Figures: ${[...figures].join(", and ")}`);
    }
    return [...lines, `Reasoning: ${why?.trim() || "none given"}`].join("\n   ");
  }

  /** @param {boolean} challenges @param {boolean} handingIn */
  function show(challenges, handingIn) {
    [element.hidden, handIn.hidden] = [!challenges, !handingIn];
    number.value = work.student ? String(work.student) : "";
    if (challenges) openChallenge(work.open);
    showAttempts();
  }

  /** Also when another tab has changed them. */
  function showAttempts() {
    tickSolved();
    reasoning.value = attemptAt(work.open).reasoning ?? "";
    const heading = work.student ? `Student ${work.student}, on ${file.name} (lesson ${file.id})` : "Enter your number under Challenges first.";
    text.value = [heading, ...variant().map(account)].join("\n\n");
    download.hidden = !work.student;
    download.href = `data:text/plain;charset=utf-8,${encodeURIComponent(`${text.value}\n`)}`;
    download.download = `student-${work.student}.txt`;
  }

  return { element, handIn, draw, onSettle, show, showAttempts };
}
