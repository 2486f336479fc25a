// The explorer as a Streamlit component.

import { connect } from "../../../explorer/connection.js";

/** @import { Message } from "../../../explorer/connection.js" */

/** @type {WeakMap<ParentNode, ReturnType<typeof connect>>} */
const connections = new WeakMap();

/** @param {{parentElement: ParentNode, data: Message, setStateValue: (name: string, value: unknown) => void}} component */
export default function render({ parentElement, data, setStateValue }) {
  const receive = connections.get(parentElement) ?? connect(parentElement);
  connections.set(parentElement, receive);
  receive(data, (content) => setStateValue("report", content));
}
