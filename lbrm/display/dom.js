// Building elements. Strings always become text, never markup.

/** @typedef {Node | string | false | null} Child */
/** @typedef {Record<string, string | number | boolean | ((event: any) => void)>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes Those that start with "on" are listeners.
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Writes only what differs, to spare the browser a layout.
 * @param {Element} element @param {string} text */
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** A test of whether any of its arguments differs from the last call's. */
export function watcher() {
  /** @type {unknown[]} */
  let last = [];
  return (/** @type {unknown[]} */ ...now) => {
    const changed = now.some((value, at) => value !== last[at]);
    last = now;
    return changed;
  };
}

/** A button that shows and hides something, which starts hidden.
 * @param {HTMLElement} target @param {Child[]} label */
export function disclosure(target, ...label) {
  const button = html("button", { class: "disclosure", "aria-expanded": "false", onclick: toggle }, ...label);
  function toggle() {
    target.hidden = !target.hidden;
    button.ariaExpanded = String(!target.hidden);
  }
  target.hidden = true;
  return button;
}
