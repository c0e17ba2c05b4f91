"""Ask a site's Python directly, with no page around it."""

import re
from urllib.request import urlopen

START = """address => new Promise(resolve => {
  window.worker = new Worker(address, {type: "module"});
  worker.onmessage = event => resolve(event.data);
})"""
ASK = """request => new Promise(resolve => {
  worker.onmessage = ({data}) => {
    if (data.kind === "reply") resolve(JSON.parse(data.json));
    if (data.kind === "failed") resolve({failed: data.message});
  };
  worker.postMessage(JSON.stringify(request));
})"""


class Python:
    def __init__(self, page, address):
        with urlopen(address) as index:
            assets = address + re.search(r"assets-\w+", index.read().decode())[0]
        self._page = page
        page.goto(f"{assets}/course.json")
        assert page.evaluate(START, f"{assets}/worker.js") == {"kind": "ready"}

    def ask(self, request):
        reply = self._page.evaluate(ASK, {"files": {}} | request)
        assert "failed" not in reply, reply["failed"]
        return reply
