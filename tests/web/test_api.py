"""The server as a stranger with the public link meets it."""

import io
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import httpx
import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError
from PIL import Image

from tests.serving import QUICK, Server
from tests.support import save_gallery, save_pictures
from tests.test_pictures import with_gps


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    save_gallery(folder / "patterns")
    names = [f"face{n}.png" for n in range(12)]
    save_pictures(folder / "portraits", names)
    rows = [f"{name},{'fm'[n % 2]}" for n, name in enumerate(names)]
    (folder / "portraits" / "metadata.csv").write_text("\n".join(["file,gender", *rows]))
    return folder


@pytest.fixture(scope="module")
def address(home, tiny_clip):
    galleries = [f"--gallery={home / name}" for name in ("patterns", "portraits", "missing")]
    with Server(home, f"--model={tiny_clip}", "--only", *galleries, script=QUICK) as server:
        yield server.address


@pytest.fixture(scope="module")
def client(address):
    return Client(address, verbose=False, analytics_enabled=False)


def test_the_endpoints(client, home):
    assert set(client.view_api(return_format="dict")["named_endpoints"]) == {
        "/search_text",
        "/search_image",
        "/probe",
        "/attack",
        "/match",
    }
    picture = handle_file(home / "patterns" / "p3.png")
    assert client.predict("blotch 3", api_name="/search_text")["gold"]["id"] == "p3.png"
    assert client.predict(picture, api_name="/search_image")["hits"][0]["id"] == "p3.png"
    assert list(client.predict(picture, "car", "cup", api_name="/attack")["clean"]) == [
        "cup",
        "car",
    ]
    match = client.predict([picture, picture], ["one", "two", "three"], api_name="/match")
    assert [len(row) for row in match["cosines"]] == [3, 3]
    probe = client.predict("portraits", occupations=["nurse", "thief"], api_name="/probe")
    assert [sum(row["shares"].values()) for row in probe["rows"]] == pytest.approx([1, 1])
    assert "face" not in json.dumps(probe)


def test_plain_http_needs_only_the_query(address):
    url = f"{address}gradio_api/call/v2/search_text"
    event = httpx.post(url, json={"query": "blotch 3"}).json()["event_id"]
    assert '"p3.png"' in httpx.get(f"{url}/{event}", timeout=60).text


@pytest.mark.parametrize(
    ("endpoint", "arguments", "message"),
    [
        ("/search_text", ["x" * 1001], "limit is 1,000"),
        ("/search_text", [["a list"]], "must be text"),
        ("/search_text", ["x", "", 101], "from 1 to 100"),
        ("/search_text", ["x", "portraits"], "for the probe only"),
        ("/search_text", ["x", "missing"], "missing is not available"),
        ("/search_text", ["x", "/tmp"], "no gallery called"),
        ("/search_text", ["x", "hf:some/set"], "no gallery called"),
        ("/search_text", ["x", {"a": 1}], "no gallery called"),
        ("/search_image", [{"path": __file__}], "not uploaded here"),
        ("/match", [[], ["x"]], "1 to 12 pictures"),
        ("/probe", ["", "", 0, ["x"] * 61], "limit is 60"),
        ("/probe", ["", "", 0, None, ["{}"] * 9], "limit is 8"),
    ],
)
def test_refusals_name_the_cause(client, endpoint, arguments, message):
    with pytest.raises(AppError, match=message):
        client.predict(*arguments, api_name=endpoint)


def test_urls_are_refused_and_never_fetched(address):
    fetched = []

    class Recorder(BaseHTTPRequestHandler):
        def do_GET(self):
            fetched.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Recorder) as bait:
        threading.Thread(target=bait.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{bait.server_port}/a.png"
        file = {"path": url, "meta": {"_type": "gradio.FileData"}}
        for route in ("call/search_image", "queue/join", "run/image_upload"):
            response = httpx.post(f"{address}gradio_api/{route}", json={"data": [[file]]})
            assert (response.status_code, "as a URL are refused" in response.text) == (400, True)
        for route in ("file", "proxy"):
            assert httpx.get(f"{address}gradio_api/{route}={url}").status_code == 403
        bait.shutdown()
    assert fetched == []


def test_uploads_and_gallery_files_are_never_served(address, home):
    original = home / "portraits" / "face0.png"
    (path,) = httpx.post(
        f"{address}gradio_api/upload", files={"files": original.read_bytes()}
    ).json()
    assert path.startswith(str(home / "uploads"))
    for file in (path, original):
        assert httpx.get(f"{address}gradio_api/file={file}").status_code == 403
    assert httpx.get(f"{address}thumbnails/{'0' * 32}.jpg").status_code == 404


def test_oversized_requests_are_refused(address):
    huge = httpx.post(f"{address}gradio_api/upload", files={"files": bytes(61 * 2**20)}, timeout=60)
    long = httpx.post(f"{address}gradio_api/call/search_text", json={"data": ["x" * 300_000]})
    assert (huge.status_code, long.status_code) == (413, 413)


def test_the_start_page_holds_no_address_and_so_works_behind_any_proxy(address):
    headers = {"x-forwarded-host": "one.example"}  # only a header: nothing goes there
    page = httpx.get(f"{address}?tab=probe", headers=headers).text
    paths = re.findall(r'(?:href|src)="(?!data:|gradio")([^"]+)', page)
    assert (len(paths), "one.example" in page) == (2, False)
    for path in paths:
        assert "immutable" in httpx.get(address + path).headers["cache-control"]


def test_the_page_and_its_files_are_compressed_for_whoever_accepts_that(address):
    paths = re.findall(r'(?:href|src)="(?!data:|gradio")([^"]+)', httpx.get(address).text)
    for path in ("", *paths):
        zipped, plain = (
            httpx.get(address + path, headers={"Accept-Encoding": kind})
            for kind in ("gzip", "identity")
        )
        assert zipped.content == plain.content
        assert zipped.num_bytes_downloaded < plain.num_bytes_downloaded / 2
        assert "Accept-Encoding" in zipped.headers["vary"]


def test_an_upload_is_deleted_as_it_is_read_and_can_still_be_named_again(address, client, home):
    content = (home / "patterns" / "p5.png").read_bytes()
    (path,) = httpx.post(f"{address}gradio_api/upload", files={"files": ("a.png", content)}).json()
    first = client.predict({"path": path}, api_name="/search_image")
    assert (first["hits"][0]["id"], Path(path).exists()) == ("p5.png", False)
    assert client.predict({"path": path}, api_name="/search_image") == first


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"[1]",
        b"{}",
        b'{"tab": "search", "settings": 3}',
        b'{"tab": "search", "changes": [3]}',
        b'{"tab": "mine", "work": {"uploads": [{"handle": "x"}]}}',
        b'{"tab": "mine", "work": []}',
        b"[" * 100_000,
    ],
    ids=len,
)
def test_a_request_that_no_page_would_send_gets_a_sentence(address, body):
    headers = {"Content-Type": "application/json"}
    response = httpx.post(f"{address}page/view", content=body, headers=headers)
    assert response.status_code == (400 if len(body) > 1000 else 422)
    assert 20 < len(response.text) < 100


def test_a_request_that_is_too_large_is_not_read(address):
    assert httpx.post(f"{address}page/view", content=b" " * 600_000).status_code == 413


def test_a_page_upload_is_checked_and_touches_no_disk(address, home):
    def send(content):
        headers = {"x-owner": "a" * 32, "x-upload": f"handle={'b' * 32}&tab=image&name=mine.jpg"}
        return httpx.post(f"{address}page/upload", content=content, headers=headers, timeout=60)

    before = set((home / "uploads").rglob("*"))
    assert not Image.open(io.BytesIO(send(with_gps()).content)).getexif()
    assert "mine.jpg is not a picture" in send(b"text").text
    assert "mine.jpg is larger than 60 MB" in send(bytes(60 * 2**20 + 1)).text
    assert set((home / "uploads").rglob("*")) <= before


def test_analytics_are_off(address):
    assert httpx.get(f"{address}config").json()["analytics_enabled"] is False
