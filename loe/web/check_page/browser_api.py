"""What `worker.js` calls. It passes JSON both ways, with each file's bytes in Base64."""

from msgspec import Struct, field, json

from loe.web.check_page.draft import NamedFile
from loe.web.check_page.site import CheckSite, FormData


class _Request(Struct):
    """With no `action`, it asks for the page at the `address`. With one, it sends a form from that page."""

    address: str
    action: str = ""
    fields: dict[str, str] = field(default_factory=dict)
    files: dict[str, list[NamedFile]] = field(default_factory=dict)


class BrowserApi:
    def __init__(self, root: str) -> None:
        self._site = CheckSite(root)

    def answer(self, message: str) -> str:
        request = json.decode(message, type=_Request)
        if request.action:
            answer = self._site.post(request.action, FormData(request.fields, request.files), request.address)
        else:
            answer = self._site.get(request.address)
        return json.encode(answer._asdict()).decode()
