"""Thumbnails and strips of them: what they show, and which have an address."""

import io

import pytest
from PIL import Image
from starlette.applications import Starlette
from starlette.routing import Route
from starlette.testclient import TestClient

from clip_lab.errors import PictureError
from clip_lab.gallery.items import Item
from clip_lab.web.thumbnails import Thumbnails


def grey(level, size=(300, 300), private=False):
    picture = Image.new("RGB", size, (level,) * 3)
    return Item(str(level), f"{level:032x}", picture.copy, private=private)


@pytest.fixture
def thumbnails():
    return Thumbnails()


@pytest.fixture
def get(thumbnails):
    return TestClient(Starlette(routes=[Route("/thumbnails/{key}.jpg", thumbnails.fetch)])).get


def levels(response):
    strip = Image.open(io.BytesIO(response.content)).convert("L")
    return [strip.getpixel((x, 48)) for x in range(48, strip.width, strip.height)]


def test_a_strip_shows_the_first_twelve_in_order(thumbnails, get):
    order = [200, 20, 160, 60, 120, 100, 80, 140, 40, 220, 10, 180, 240]
    response = get(thumbnails.strip_address([grey(level, (300, 100)) for level in order]))
    assert levels(response) == pytest.approx(order[:12], abs=3)
    assert "immutable" in response.headers["Cache-Control"]


def test_a_lost_picture_leaves_its_place_in_a_strip_empty(thumbnails, get):
    def gone():
        raise PictureError("It was moved.")

    address = thumbnails.strip_address([grey(20), Item("gone", "f" * 32, gone), grey(90)])
    assert levels(get(address)) == pytest.approx([20, 255, 90], abs=3)


def test_a_strip_gives_no_address_to_what_was_not_shown(thumbnails, get):
    shown, own = grey(20), grey(90, private=True)
    assert levels(get(thumbnails.strip_address([shown, own]))) == pytest.approx([20], abs=3)
    for keys in ([own.key], [shown.key, own.key], [shown.key] * 13, []):
        assert get(f"/thumbnails/{'+'.join(keys)}.strip.jpg").status_code == 404
    assert (
        get(f"/thumbnails/{own.key}.jpg").status_code,
        get(thumbnails.address(shown)).status_code,
    ) == (404, 200)
