"""The day before class: does a running lab answer, through whatever lies between?"""

import html
import http.client
import json
import re
import secrets
import time
import urllib.parse
import urllib.request
from collections.abc import Callable, Iterator
from typing import Any

from clip_lab.deploy.checkup import Check, Verdict
from clip_lab.errors import LabError, first_line

_PATIENCE_SECONDS = 20


class _Lab:
    def __init__(self, address: str) -> None:
        parts = urllib.parse.urlsplit(address)
        if parts.scheme not in ("http", "https") or not parts.netloc:
            raise LabError(
                f"“{address}” is no address of a lab, such as https://OWNER-NAME.hf.space."
            )
        self._root = (
            f"{parts.scheme}://{parts.netloc}{parts.path.removesuffix('/present').rstrip('/')}/"
        )

    def open(self, path: str, fields: Any = None) -> http.client.HTTPResponse:
        body = None if fields is None else json.dumps(fields).encode()
        request = urllib.request.Request(
            self._root + path, body, {"Content-Type": "application/json"}
        )
        return urllib.request.urlopen(request, timeout=_PATIENCE_SECONDS)

    def text(self, path: str, fields: Any = None) -> str:
        with self.open(path, fields) as response:
            return response.read().decode(errors="replace")


def check_running(address: str) -> Iterator[Check]:
    lab = _Lab(address)
    checks: dict[str, Callable[[_Lab], tuple[Verdict, str]]] = {
        "Page": _page,
        "Model and galleries": _status,
        "A view": _view,
        "Web API": _api,
        "Live class": _stream,
    }
    for name, check in checks.items():
        try:
            yield Check(name, *check(lab))
        except (OSError, http.client.HTTPException, ValueError, LookupError) as error:
            yield Check(name, "failed", f"{first_line(error)}.")
            if check is _page:
                return


def _page(lab: _Lab) -> tuple[Verdict, str]:
    script = re.search(r'src="(page/\w+/lab\.js)"', lab.text(""))
    if not script:
        raise ValueError("Something answers there, but it is no CLIP Lab, or it is still waking")
    lab.text(script[1])
    return "ok", "It and its scripts are served."


def _status(lab: _Lab) -> tuple[Verdict, str]:
    status = lab.text("page/status")
    line = re.search(r"<summary>(.*?)</summary>", status, re.DOTALL)
    words = " ".join(html.unescape(re.sub("<[^>]*>", "", line[1] if line else status)).split())
    if not line:
        return "failed", words
    if "data-may-change" in status:
        return "warning", f"{words}; still preparing."
    return "warning" if "·" in words else "ok", words


def _view(lab: _Lab) -> tuple[Verdict, str]:
    """Whichever the course offers first, with a query that no cache has."""
    started, asked = time.perf_counter(), {"query": f"a photo of number {secrets.randbelow(10**9)}"}
    events = lab.text("page/view", {"tab": "search", "settings": asked, "isArrival": True})
    streamed = re.findall("(?m)^data: (.*)", events)
    end = json.loads(streamed[-1]) if streamed else json.loads(events)[-1]
    if end["type"] != "result":
        return "warning" if end["type"] == "wait" else "failed", end["text"]
    if thumbnail := re.search(r'src="(thumbnails/[^"]+)', end["html"]):
        lab.text(thumbnail[1])
    return "ok", f"It came in {time.perf_counter() - started:.1f} s."


def _api(lab: _Lab) -> tuple[Verdict, str]:
    path = "gradio_api/call/v2/search_text"
    answer = lab.text(f"{path}/{json.loads(lab.text(path, {'query': 'a boat'}))['event_id']}")
    return ("ok", "A search has hits.") if '"hits"' in answer else ("failed", answer.strip()[-200:])


def _stream(lab: _Lab) -> tuple[Verdict, str]:
    """Its first event must come while the stream is still open, as a phone needs it to."""
    with lab.open("page/class/follow", {"code": "", "owner": secrets.token_hex(16)}) as response:
        is_pushed = b'"state"' in response.readline()
    return ("ok", "Events are pushed.") if is_pushed else ("failed", "Its stream says nothing.")
