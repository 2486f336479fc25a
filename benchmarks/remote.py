"""A visitor whose browser is on another machine: only its messages reach this one."""

import json
import time
from typing import Any

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect


class RemoteVisitor:
    """It opens Explore, and reports releases of λ as ``connection.js`` does."""

    def __init__(self, url: str) -> None:
        address = url.replace("http", "ws", 1) + "/_stcore/stream"
        self._socket = connect(address, proxy=None, max_size=None)
        self._request = BackMsg(rerun_script=ClientState())
        self._socket.send(self._request.SerializeToString())
        delta, message = self._answer()
        self._request.rerun_script.fragment_id = delta.fragment_id
        widgets = self._request.rerun_script.widget_states.widgets
        self._state = widgets.add(id=delta.new_element.bidi_component.id)
        self._parameters = json.loads(message["scene"])["rules"][0]["parameters"]
        self._report = {
            "view": message["view"] | {"follow": False},
            "has": message["sceneId"],
            "hasExample": message["example"]["key"],
            "revision": message["revision"],
            "presenting": False,
            "sequence": 0,
        }

    def release(self, at: float) -> None:
        """At a time in milliseconds. It returns once the server has answered."""
        report = self._report
        report["sequence"] += 1
        parameter = self._parameters[7 * report["sequence"] % len(self._parameters)]
        report["view"]["parameter"] = parameter
        self._state.json_value = json.dumps({"report": report})
        time.sleep(max(0, at / 1000 - time.time()))
        self._socket.send(self._request.SerializeToString())
        _, message = self._answer()
        assert (message["view"]["parameter"], message["scene"]) == (parameter, None)

    def close(self) -> None:
        self._socket.close()

    def _answer(self) -> tuple[Any, dict[str, Any]]:
        """The explorer's part of the next run that draws it, and its message."""
        delta = None
        while True:
            sent = ForwardMsg.FromString(self._socket.recv(timeout=120))
            if sent.delta.new_element.HasField("bidi_component"):
                delta = sent.delta
            elif delta and sent.HasField("script_finished"):
                return delta, json.loads(delta.new_element.bidi_component.json)
