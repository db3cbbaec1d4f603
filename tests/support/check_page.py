"""A browser tab that has the check page open."""

import json
import re
from base64 import b64decode, b64encode
from html import unescape

from loe.web.check_page.site import BrowserApi


class CheckTab:
    def __init__(self):
        self.api = BrowserApi("")
        self.go("")

    def go(self, address):
        return self._ask(address=address)

    def send(self, action, files=None, **fields):
        chosen = {field: [[name, b64encode(data).decode()]] for field, (name, data) in (files or {}).items()}
        return self._ask(address=self.answer["address"], action=action, fields=fields, files=chosen)

    def drop(self, data, name="Vael.xlsx"):
        return self.send("/open", {"file": (name, data)})

    def download(self):
        self.go("/send")
        words = self.send("/download")
        assert self.answer["download"], words
        return b64decode(self.answer["download"][1])

    def posts(self):
        self.go("/send")
        return [unescape(text) for text in re.findall(r"<textarea readonly[^>]*>([^<]*)", self.answer["html"])]

    @property
    def orders(self):
        found = re.findall(r'class="what">([^<]*).*?class="status">([^<]*)', self.answer["html"], re.DOTALL)
        return [f"{what}: {status}" for what, status in found]

    def _ask(self, **request):
        self.answer = json.loads(self.api.answer(json.dumps(request)))
        return " ".join(unescape(re.sub(r"<[^>]*>", " ", self.answer["html"])).split())
