// Typing a row of one's own, or dropping a picture. Python works out its risk path.

import { html, watcher, write } from "../display/dom.js";
import { countOf } from "./words.js";

/** @import { Actions, Form, Moment, OwnRow, Panel } from "./types.js" */

const PAUSE_MILLISECONDS = 250;
/** Encoders see less than this, and the picture travels with every report. */
const LONGEST_SIDE = 320;

/** Small, and on white. @param {Blob} file */
async function dataUrlOf(file) {
  const picture = await createImageBitmap(file);
  const scale = Math.min(1, LONGEST_SIDE / Math.max(picture.width, picture.height));
  const [width, height] = [picture.width, picture.height].map((side) => Math.ceil(side * scale));
  const canvas = html("canvas", { width, height });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  [pen.fillStyle, pen.imageSmoothingQuality] = ["white", "high"];
  pen.fillRect(0, 0, width, height);
  pen.drawImage(picture, 0, 0, width, height);
  return canvas.toDataURL("image/jpeg", 0.92);
}

/** @param {Actions} actions @returns {Panel & {opener: HTMLElement}} */
export function ownRow({ settle }) {
  /** @type {OwnRow | null} */
  let own = null;
  let typing = 0;
  const [formChanged, problemChanged] = [watcher(), watcher()];
  const [boxes, problem] = [html("div", { class: "boxes" }), html("p", { class: "problem", role: "status" })];
  const opener = html("button", { class: "primary", onclick: open });
  const bar = html("div", { class: "line" }, html("h2", { class: "grow" }, "Try your own"), html("button", { onclick: close }, "Close"));
  const element = html(
    "section",
    {
      class: "card overlay own",
      hidden: true,
      onkeydown: (/** @type {KeyboardEvent} */ event) => event.key === "Escape" && close(),
      ondragover: (/** @type {DragEvent} */ event) => event.preventDefault(),
      ondrop: (/** @type {DragEvent} */ event) => {
        event.preventDefault();
        takePicture(event.dataTransfer?.files[0]);
      },
    },
    bar,
    problem,
    boxes,
  );

  function open() {
    settle({ own: own ?? { cells: {}, picture: "" }, query: null });
  }

  function close() {
    clearTimeout(typing);
    settle({ own: null });
    opener.focus({ preventScroll: true });
  }

  /** @param {Blob | undefined} file */
  async function takePicture(file) {
    if (!file || !boxes.querySelector("[type=file]")) return;
    try {
      const picture = await dataUrlOf(file);
      if (!own || own.picture === picture) return;
      write(problem, "Reading the picture…"); // the first one waits for its encoder to load
      settle({ own: { ...own, picture } });
    } catch {
      write(problem, "That file is not a picture that this browser can read.");
    }
  }

  /** @param {Form["boxes"][0]} box */
  function boxFor({ name, value, isText }) {
    const input = isText ? html("textarea", { rows: 3, maxlength: 5000 }) : html("input", { type: "text", maxlength: 200 });
    input.value = own?.cells[name] ?? value;
    input.addEventListener("input", () => {
      if (own) own.cells[name] = input.value;
      clearTimeout(typing);
      typing = setTimeout(settle, PAUSE_MILLISECONDS);
    });
    return html("label", { class: isText ? "wide" : "" }, html("span", { title: name }, name), input);
  }

  /** @param {Form} form */
  function fillIn(form) {
    const file = html("input", { type: "file", accept: "image/*", onchange: () => takePicture(file.files?.[0]) });
    const drop = form.takesPicture ? [html("label", { class: "wide drop" }, "Drop a picture here, or choose one.", file)] : [];
    const rest = form.more ? ` ${countOf(form.more, "other column stays as it is", "other columns stay as they are")}.` : "";
    const hint = html("p", { class: "wide quiet" }, `Then drag the slider, and watch its risk path.${rest}`);
    boxes.replaceChildren(...drop, ...form.boxes.map(boxFor), hint);
    const first = /** @type {HTMLInputElement | null} */ (boxes.querySelector("input, textarea"));
    first?.focus();
    first?.select();
  }

  /** @param {Moment} moment */
  function draw({ view, example }) {
    own = view.own;
    const form = example?.form;
    opener.hidden = !form || !(form.takesPicture || form.boxes.length);
    write(opener, form?.takesPicture ? "Drop your own" : "Type your own");
    element.hidden = !own || !form || Boolean(view.query);
    if (formChanged(element.hidden, example?.row) && form && !element.hidden) fillIn(form);
    if (problemChanged(example)) write(problem, example?.problem ?? "");
  }

  return { element, opener, draw };
}
