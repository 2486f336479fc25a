import json
import re
import threading
from http.client import HTTPConnection

import lbrm
from tests.conftest import PROJECT
from tests.synthetic import products


def test_the_manuals_service_answers_over_http(shop, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lbrm.save(shop, "foods.lbrm", shop.choose("rej-rt"))
    manual = (PROJECT / "docs/python.md").read_text(encoding="utf-8")
    names = {"__name__": "manual", "lbrm": lbrm}
    exec(re.findall(r"```python\n(.*?)```", manual, re.S)[-1], names)
    with names["ThreadingHTTPServer"](("127.0.0.1", 0), names["Answers"]) as server:

        def post(row):
            threading.Thread(target=server.handle_request).start()
            connection = HTTPConnection(*server.server_address)
            connection.request("POST", "/", json.dumps(row))
            with connection.getresponse() as response:
                return response.status, json.load(response)

        row = products(1).to_dict("records")[0]
        (status, body), expected = post(row), names["predictor"].answer(row)
        assert (status, body["path"], body["reason"]) == (200, "All", expected.reason)
        assert body["candidates"][0]["path"] == expected.candidates[0].path
        assert post({"price": 3})[0] == post("foods.lbrm")[0] == 400
