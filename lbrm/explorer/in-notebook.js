// The explorer as an anywidget.

import { connect } from "./connection.js";

/** @import { Message } from "./connection.js" */
/** @typedef {(event: string, listener: (message: Message) => void) => void} Listen */

/** @param {{model: {on: Listen, off: Listen, send: (content: object) => void}, el: HTMLElement}} widget */
function render({ model, el }) {
  const receive = connect(el);
  const listener = (/** @type {Message} */ message) => receive(message, (report) => model.send(report));
  el.classList.add("lbrm-notebook");
  model.on("msg:custom", listener);
  model.send({});
  return () => model.off("msg:custom", listener);
}

export default { render };
