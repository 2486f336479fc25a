// The file for a class: its four parts, and the lesson's steps.

import { html } from "../../display/dom.js";
import { pageData } from "../../display/page.js";
import { mountOffline } from "../../explorer/offline.js";
import { assignment } from "./assignment.js";
import { flipbook } from "./flipbook.js";

/** @import { Saved } from "../../explorer/offline.js" */
/** @import { View } from "../../explorer/types.js" */
/** @import { Challenge, Work } from "./assignment.js" */
/** @import { Flipbook } from "./flipbook.js" */

/** @typedef {{name: string, title: string, paragraphs: string[], isExtra: boolean, flipbook: Flipbook, view: View | null}} Step */
/** @type {{name: string, id: string, steps: Step[], explorer: Saved, variants: Challenge[][]}} */
const file = await pageData();
const PARTS = ["Lesson", "Explore", "Challenges", "Hand in"];
const STORAGE_KEY = `lbrm lesson ${file.id}`;

/** @typedef {{part: string, step: number, work: Work}} Kept All that outlasts a reload. */
/** This tab's place is its own, but all tabs share the attempts. @type {Kept} */
const kept = { part: PARTS[0], step: 0, work: { student: 0, open: 0, attempts: {} } };
const unkept = html("p", { class: "lbrm unkept", role: "alert", hidden: true }, "This browser keeps nothing, so a reload would lose your work.");
Object.assign(kept, stored());

/** Where the browser fails to keep it, this tab's is the only one that is up to date. @returns {Kept} */
function stored() {
  try {
    if (unkept.hidden) return JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "null") ?? kept;
  } catch {
    unkept.hidden = false;
  }
  return kept;
}

/** Another tab may have saved since, so only the change itself is written. @param {(kept: Kept) => void} change */
function keep(change) {
  const all = stored();
  [kept, all].forEach(change);
  kept.work.attempts = all.work.attempts;
  try {
    localStorage.setItem(STORAGE_KEY, JSON.stringify(all));
  } catch {
    unkept.hidden = false;
  }
}

const [lesson, exploring] = [html("div", { class: "lbrm lesson" }), html("div", { class: "exploring" })];
const tasks = assignment(file, kept.work, (change) => keep(({ work }) => change(work)), (view) => explorer.actions.settle(view));
const tabs = PARTS.map((part) => html("button", { onclick: () => showPart(part) }, part));
document.querySelector("nav")?.append(...tabs);
document.querySelector("main")?.append(unkept, lesson, tasks.element, exploring, tasks.handIn);
const explorer = await mountOffline(exploring, file.explorer, tasks);
addEventListener("storage", () => {
  kept.work.attempts = stored().work.attempts;
  tasks.showAttempts();
});

/** @param {string} part */
function showPart(part) {
  keep((each) => (each.part = part));
  tabs.forEach((tab, at) => (tab.ariaCurrent = String(PARTS[at] === part)));
  lesson.hidden = part !== "Lesson";
  exploring.hidden = part !== "Explore" && part !== "Challenges";
  tasks.show(part === "Challenges", part === "Hand in");
}

/** @param {number} at @param {string} [focus] The words of the button that keeps the keyboard. */
function showStep(at, focus) {
  keep((each) => (each.step = at));
  const { title, paragraphs, view, flipbook: pictures } = file.steps[at];
  const main = file.steps.flatMap((step, place) => (step.isExtra ? [] : [place]));
  const [before, after] = [main.findLast((place) => place < at), main.find((place) => place > at)];
  const button = (/** @type {string} */ words, /** @type {number} */ to) =>
    html("button", { "aria-current": String(to === at), onclick: () => showStep(to, words) }, words);
  const tryIt = () => {
    showPart("Explore");
    explorer.actions.settle({ ...view, row: explorer.state.view.row });
  };
  const buttons = [
    ...main.map((place) => button(file.steps[place].name, place)),
    html("span", { class: "grow" }),
    before === undefined ? null : button("Back", before),
    html("button", { class: "primary", onclick: () => (after ? showStep(after, "Next") : showPart("Challenges")) }, "Next"),
  ];
  const story = html(
    "div",
    { class: "prose story" },
    html("h2", {}, title),
    ...paragraphs.map((text) => html("p", {}, text)),
    html(
      "div",
      { class: "line wrap" },
      view && html("button", { onclick: tryIt }, `See it on ${file.name}`),
      file.steps[at + 1]?.isExtra && button(`More: ${file.steps[at + 1].title}`, at + 1),
    ),
  );
  lesson.replaceChildren(html("div", { class: "line wrap step-buttons" }, ...buttons), story, flipbook(pictures));
  buttons.find((each) => each?.textContent === focus)?.focus();
}

showStep(kept.step in file.steps ? kept.step : 0);
showPart(kept.part);
