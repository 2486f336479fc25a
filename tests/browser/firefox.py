"""The system's own Firefox, over WebDriver BiDi. Playwright drives only its own build of it."""

import json
import re
import subprocess
import time
from contextlib import contextmanager

from websockets.sync.client import connect


class Firefox:
    def __init__(self, socket):
        self._socket, self._calls = socket, 0
        self._call("session.new", capabilities={})
        self._tab = self._call("browsingContext.create", type="tab")["context"]
        size = {"width": 1440, "height": 900}
        self._call("browsingContext.setViewport", context=self._tab, viewport=size)

    def _call(self, method, **parameters):
        self._calls += 1
        self._socket.send(json.dumps({"id": self._calls, "method": method, "params": parameters}))
        while (reply := json.loads(self._socket.recv(90))).get("id") != self._calls:
            pass
        assert reply["type"] == "success", reply
        return reply["result"]

    def open(self, url):
        self._call("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def evaluate(self, expression):
        result = self._call(
            "script.evaluate",
            expression=f"Promise.resolve({expression}).then(x => JSON.stringify(x ?? null))",
            target={"context": self._tab},
            awaitPromise=True,
        )
        assert result["type"] == "success", result
        return json.loads(result["result"]["value"])

    def wait_for(self, expression):
        for _ in range(900):
            if self.evaluate(f"Boolean({expression})"):
                return
            time.sleep(0.1)
        raise TimeoutError(expression)

    def mouse(self, *actions):
        pointer = {"type": "pointer", "id": "mouse", "actions": list(actions)}
        self._call("input.performActions", context=self._tab, actions=[pointer])
        self.evaluate(
            "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
        )


@contextmanager
def firefox(program, profile):
    command = [program, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            address = next(
                found[0] for line in process.stderr if (found := re.search(r"ws://\S+", line))
            )
            with connect(f"{address}/session", proxy=None, max_size=None) as socket:
                yield Firefox(socket)
        finally:
            process.kill()
