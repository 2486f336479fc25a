// Deciding one line at a time. The next one shows only when Python has stored the decision.

import { html, write } from "../../../display/dom.js";
import { counted, countOf } from "../../../explorer/words.js";
import { codesOf, matches } from "./class-search.js";

/** @import { Classes } from "./class-search.js" */

/**
 * @typedef {object} Line
 * @property {number} id
 * @property {string[]} texts
 * @property {string} picture A data URL, or empty.
 * @property {[string, string][]} facts Its other columns.
 * @property {string} why It is asked.
 * @property {number} rows How many it codes.
 * @property {string[]} earlier Each person's decision, if it is asked again.
 * @property {number[]} candidates
 *
 * @typedef {object} Step
 * @property {string} id
 * @property {string} turn That of the line on the screen.
 * @property {string} classesKey
 * @property {"decide" | "skip" | "undo" | "return"} action
 * @property {number} [node] The root says that it cannot be coded.
 * @property {number} [line] The id of the only line that it may decide, or whose step it may undo.
 * @property {string} name
 *
 * @typedef {object} Desk
 * @property {string} turn
 * @property {string | null} answered The id of the last step that Python has heard of.
 * @property {Line | null} line
 * @property {number} decided By the whole team, as are the next two.
 * @property {number} lines
 * @property {number} auditLeft
 * @property {number} people
 * @property {boolean} isRestHeld Lines are open, but others have them all.
 * @property {number} skipped
 * @property {string | null} last The last step's class; empty for a skip.
 * @property {string | null} name Null if it must be asked for.
 * @property {string} fault
 * @property {string} classesKey
 * @property {Classes} [classes] Left out once a step has shown that the browser has them.
 */

const NO_CLASS = 0;
const MOST_MATCHES = 5;
const NAME = "lbrm-name";
/** A step that a lost connection has swallowed is sent again. Its turn keeps it from counting twice. */
const RESEND_MILLISECONDS = 4000;

/** Nobody reads a new line so soon. A key that follows a digit faster goes on with a code. */
const CODE_MILLISECONDS = 600;

/** The first decision draws the whole page anew, and what is being typed must outlast that.
 * @type {ReturnType<typeof mount> | undefined} */
let mounted;

/** A class's name, with the classes above it and what it holds. @param {Classes} classes @param {number} node */
function className({ paths, ids, descriptions }, node) {
  const above = paths[node].split(" > ");
  const name = `${above.pop()} ${ids[node]}`.trim();
  const description = descriptions[node] && html("span", { class: "quiet description", title: descriptions[node] }, descriptions[node]);
  return html("span", { class: "grow" }, html("b", {}, name), html("span", { class: "quiet above" }, above.join(" › ")), description);
}

/** @param {Line} line */
function lineCard(line) {
  const facts = line.facts.map(([name, value]) => html("span", {}, html("span", { class: "quiet" }, `${name} `), value));
  const repeats = line.rows > 1 ? ` It stands for ${counted(line.rows)} rows.` : "";
  return [
    html("p", { class: "quiet" }, line.why + repeats),
    line.picture && html("img", { src: line.picture, alt: "The picture to decide on" }),
    ...line.texts.map((text) => html("p", { class: "text" }, text)),
    html("div", { class: "facts" }, ...facts),
    html("ul", { class: "earlier" }, ...line.earlier.map((said) => html("li", {}, said))),
  ];
}

/** @param {Desk} desk */
function progressInWords({ decided, lines, auditLeft, people }) {
  const audit = auditLeft ? ` The audit has ${counted(auditLeft)} left.` : "";
  const team = people > 1 ? ` ${counted(people)} people are at work.` : "";
  return `${counted(decided)} of ${countOf(Math.max(lines, decided), "line is", "lines are")} decided.${audit}${team}`;
}

/** @param {Desk} desk */
function ending({ decided, lines, skipped, isRestHeld }) {
  if (skipped) return "Only the lines that you skipped are left.";
  if (isRestHeld) return "Others have the last lines on their screens.";
  return decided || lines ? "That was the last line." : "No row needs a person.";
}

/** @param {Desk} desk */
function mount(desk) {
  /** @type {Classes} */
  let classes = { paths: [], ids: [], descriptions: [] };
  /** @type {(step: Step) => void} */
  let send;
  /** @type {Step | null} */
  let pending = null;
  /** Those that were taken while it was on its way. @type {Parameters<typeof step>[]} */
  const waiting = [];
  /** Those of the classes' codes that start with a digit. @type {string[]} */
  let codes = [];
  /** The last digit that was taken for a candidate, its time, and the line that it decided. @type {{key: string, at: number, line?: number} | null} */
  let digit = null;
  /** The line whose code is being typed, while the first digit's decision is taken back. @type {number | undefined} */
  let coding;
  let [highlighted, shownTurn, resending] = [0, "", 0];
  const ownName = () => desk.name ?? localStorage.getItem(NAME) ?? "";

  const progress = html("p", { class: "progress grow", "data-part": "progress" });
  const bar = html("progress", { "aria-label": "Lines decided" });
  const who = html("button", { class: "who", title: "Change the name", onclick: () => setName("") });
  const nameBox = html("input", { type: "text", maxlength: 60, "aria-label": "Your name", autocomplete: "name", required: true });
  const nameForm = html("form", { class: "choices", onsubmit: onName }, html("b", {}, "Who is deciding?"), html("span", { class: "quiet" }, "Your name is kept with each decision. This browser asks only once."), html("div", { class: "line" }, nameBox, html("button", {}, "Start")));
  const card = html("div", { class: "row", "data-part": "row", "aria-live": "polite" });
  const fault = html("p", { class: "fault", role: "alert" });
  const [candidates, results, last] = [html("div", { class: "choices" }), html("div", { class: "choices" }), html("span", { class: "quiet last" })];
  const search = html("input", { type: "search", placeholder: "Type a name, or / and a code, to search", "aria-label": "Search all classes", oninput: drawMatches, onkeydown: onSearchKey });
  const noClass = html("button", { onclick: () => decide(NO_CLASS) }, html("kbd", {}, "?"), "Cannot be coded");
  const skip = html("button", { onclick: () => step("skip") }, html("kbd", {}, "→"), "Skip");
  const undo = html("button", { onclick: () => step("undo") }, html("kbd", {}, "←"), "Undo");
  const back = html("button", { onclick: () => step("return") });

  /** @param {string} name */
  function setName(name) {
    localStorage.setItem(NAME, name);
    draw();
    if (!name) nameBox.focus();
  }

  /** @param {Event} event */
  function onName(event) {
    event.preventDefault();
    nameBox.blur();
    setName(nameBox.value.trim());
  }

  /** While one is on its way, a step for no given line would be for one that nobody has seen. Only an undo may be.
   * @param {Step["action"]} action @param {number} [node] @param {number} [line] */
  function step(action, node, line) {
    if (!ownName() || (pending && !line && (action !== "undo" || waiting.length))) return;
    leaveSearch();
    if (pending) waiting.push([action, node, line]);
    else sendStep(action, node, line);
  }

  /** @type {typeof step} */
  function sendStep(action, node, line) {
    sendUntilAnswered({ id: "", turn: desk.turn, classesKey: desk.classesKey, action, node, line, name: ownName() });
    element.ariaBusy = "true";
  }

  /** @param {Step} next */
  function sendUntilAnswered(next, tries = 0) {
    send((pending = { ...next, id: Math.random().toString(36).slice(2) }));
    resending = setTimeout(() => (element.isConnected ? resend(next, tries + 1) : forget()), RESEND_MILLISECONDS);
  }

  /** A server that was restarted may never hear of it. @param {Step} next @param {number} tries */
  function resend(next, tries) {
    if (tries > 1) write(fault, "The server has not confirmed your last key. If this stays, reload the page: all before it is kept.");
    sendUntilAnswered(next, tries);
  }

  /** @param {number | undefined} node */
  function decide(node) {
    if ((desk.line || coding) && node !== undefined) step("decide", node, coding);
  }

  /** For when the page has been left. */
  function forget() {
    [pending, waiting.length, element.ariaBusy] = [null, 0, "false"];
    leaveSearch();
  }

  function drawMatches() {
    const found = matches(classes, search.value);
    highlighted = 0;
    const buttons = found.slice(0, MOST_MATCHES).map((node) => html("button", { onclick: () => decide(node) }, className(classes, node)));
    const rest = found.length - buttons.length;
    const remark = rest ? `${counted(rest)} more; type on.` : search.value.trim() && !found.length && "No class has these words.";
    results.replaceChildren(...buttons, html("p", { class: "quiet" }, remark));
    candidates.hidden = Boolean(search.value.trim());
    results.hidden = !candidates.hidden;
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
    } else if (event.key === "Enter" && !event.isComposing) buttons[highlighted]?.click();
    else if (event.key === "Escape") leaveSearch();
  }

  function leaveSearch() {
    [search.value, coding, digit] = ["", undefined, null];
    search.blur();
    drawMatches();
  }

  /** @param {string} text */
  function searchFor(text) {
    search.value = text;
    search.focus();
    drawMatches();
  }

  /** It takes its candidate at once, though it may turn out to start a code. @param {KeyboardEvent} event */
  function onDigit({ key, timeStamp }) {
    const node = desk.line?.candidates[Number(key) - 1];
    const line = pending ? undefined : desk.line?.id;
    if (codes.length && line && node === undefined) return searchFor(key);
    decide(node);
    digit = codes.length ? { key, at: timeStamp, line } : null;
  }

  /** What a key does if it is part of a code. The box may lack the focus while the page is drawn anew.
   * @param {KeyboardEvent} event @returns {(() => void) | undefined} */
  function asPartOfCode(event) {
    if (coding || search.value) return event.key.length === 1 ? () => searchFor(search.value + event.key) : () => onSearchKey(event);
    if (!digit || event.timeStamp - digit.at > CODE_MILLISECONDS) return;
    const { key, line } = digit;
    const goesOn = /^\d$/.test(event.key) || codes.some((code) => code.toLowerCase().startsWith(key + event.key.toLowerCase()));
    const letter = goesOn ? event.key : "";
    if (!letter && !(event.key === "Enter" && codes.includes(key))) return;
    return () => {
      if (line) step("undo", undefined, line);
      [coding, digit] = [line, null];
      searchFor(key + letter);
    };
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const isTyping = event.target instanceof Element && event.target.closest("input, textarea, select");
    if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    let action = choices.offsetParent || coding || digit ? asPartOfCode(event) : undefined;
    if (!action && choices.offsetParent) {
      if (/^\p{L}$/u.test(event.key)) return search.focus(); // the letter then lands there
      /** @type {Record<string, (() => void) | undefined>} */
      const actions = { ArrowRight: () => skip.click(), ArrowLeft: () => step("undo"), "?": () => decide(NO_CLASS), "/": () => search.focus() };
      action = /^\d$/.test(event.key) ? () => onDigit(event) : actions[event.key];
    }
    if (!action) return;
    event.preventDefault();
    event.stopPropagation(); // or an arrow would also switch the page's tabs
    action();
  }

  /** Only when it is another line, so that nothing moves under a click. */
  function drawLine() {
    const { line } = desk;
    card.replaceChildren(html("div", {}, ...(line ? lineCard(line) : [html("p", { class: "text" }, ending(desk))])));
    const buttons = (line?.candidates ?? []).map((node, at) => html("button", { onclick: () => decide(node) }, html("kbd", {}, String(at + 1)), className(classes, node)));
    candidates.replaceChildren(...buttons);
    skip.disabled = noClass.disabled = search.disabled = !line;
    drawMatches();
  }

  function draw() {
    if (desk.turn + desk.classesKey !== shownTurn || !desk.line) drawLine();
    shownTurn = desk.turn + desk.classesKey;
    write(progress, progressInWords(desk));
    [bar.max, bar.value] = [Math.max(desk.lines, 1), desk.decided];
    write(who, ownName());
    who.hidden = !ownName() || desk.name === "you";
    who.disabled = desk.name !== null;
    nameForm.hidden = Boolean(ownName());
    choices.hidden = !ownName();
    if (coding && document.activeElement === document.body) search.focus();
    write(fault, desk.fault);
    undo.disabled = desk.last === null;
    write(back, `Return to ${counted(desk.skipped)} skipped`);
    back.hidden = !desk.skipped;
    write(last, desk.last === null ? "" : desk.last ? `Last: ${desk.last.split(" > ").at(-1)}` : "The last was skipped.");
  }

  const choices = html("div", { class: "choices" }, search, candidates, results, html("div", { class: "line" }, noClass, skip, undo, back, last), fault);
  const element = html("div", { class: "lbrm deciding" }, html("div", { class: "line" }, progress, who), bar, html("div", { class: "panels" }, card, nameForm, choices));
  addEventListener("keydown", onKey, true);
  return {
    /** @param {ParentNode} parent @param {Desk} next @param {typeof send} sender */
    update(parent, next, sender) {
      [desk, send, classes] = [next, sender, next.classes ?? classes];
      if (next.classes) codes = codesOf(classes).filter((code) => /^\d/.test(code));
      if (element.parentNode !== parent) parent.append(element);
      if (pending && (next.answered === pending.id || next.turn !== pending.turn)) {
        clearTimeout(resending);
        [pending, element.ariaBusy] = [null, "false"];
      }
      draw();
      const first = !pending && waiting.shift();
      if (first) sendStep(...first);
      else if (!pending) coding = undefined;
    },
  };
}

/** @param {{parentElement: ParentNode, data: Desk, setStateValue: (name: string, value: unknown) => void}} component */
export default function render({ parentElement, data, setStateValue }) {
  mounted ??= mount(data);
  mounted.update(parentElement, data, (step) => setStateValue("step", step));
}
