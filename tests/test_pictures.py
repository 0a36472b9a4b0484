import io
import struct
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageDraw

from clip_lab import limits
from clip_lab.errors import PictureError
from clip_lab.files import digest
from clip_lab.reading import pictures
from clip_lab.reading.pictures import (
    SUFFIXES,
    carries_metadata,
    encoded,
    file_key,
    open_picture,
    small_copy,
)
from tests.support import DATA, blotches, needs_data


def saved(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def distance(one, other):
    return np.abs(np.asarray(one, float) - np.asarray(other.resize(one.size), float)).mean()


def with_gps():
    exif = Image.Exif()
    exif.get_ifd(0x8825)[2] = (48.0, 51.0, 30.0)
    return saved(blotches(0), "JPEG", exif=exif)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF"])
def test_a_sideways_photo_is_turned_once(kind):
    upright, exif = blotches(1), Image.Exif()
    exif[0x0112] = 6
    stored = upright.transpose(Image.Transpose.ROTATE_90)
    picture = open_picture(saved(stored, kind, exif=exif.tobytes()))
    assert picture.size == upright.size
    assert distance(picture, upright) < 6


@pytest.mark.parametrize(
    ("image", "kind", "options", "colour"),
    [
        (Image.new("RGBA", (4, 4), (0, 0, 0, 0)), "PNG", {}, (255, 255, 255)),
        (Image.new("LA", (4, 4), (0, 128)), "PNG", {}, (127, 127, 127)),
        (Image.new("P", (4, 4), 0), "GIF", {"transparency": 0}, (255, 255, 255)),
        (Image.new("I;16", (4, 4), 0x8080), "PNG", {}, (128, 128, 128)),
        (Image.new("F", (4, 4), 0.5), "TIFF", {}, (128, 128, 128)),
        (Image.new("CMYK", (4, 4), (0, 255, 255, 0)), "JPEG", {}, (255, 0, 0)),
        (Image.new("1", (1, 1), 1), "BMP", {}, (255, 255, 255)),
        (
            Image.new("RGB", (4, 4), "red"),
            "GIF",
            {"save_all": True, "append_images": [Image.new("RGB", (4, 4), "blue")]},
            (255, 0, 0),
        ),
    ],
)
def test_modes_give_the_colour_that_a_viewer_shows(image, kind, options, colour):
    assert open_picture(saved(image, kind, **options)).getpixel((0, 0)) == pytest.approx(
        colour, abs=2
    )


def test_a_colour_profile_is_applied_and_a_broken_one_ignored():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"temp").replace(b"bXYZ", b"rXYZ").replace(b"temp", b"bXYZ")
    red = Image.new("RGB", (4, 4), "red")
    assert open_picture(saved(red, "PNG", icc_profile=swapped)).getpixel((0, 0))[2] > 250
    assert open_picture(saved(red, "PNG", icc_profile=b"junk")).getpixel((0, 0)) == (255, 0, 0)


@pytest.mark.parametrize(
    ("size", "opened"), [((8192, 6144), (1024, 768)), ((16384, 100), (8192, 50))]
)
def test_huge_photos_and_panoramas_are_decoded_small(size, opened):
    assert open_picture(saved(Image.new("L", size), "JPEG")).size == opened


def test_too_many_pixels_are_refused_before_decoding():
    file = bytearray(saved(Image.new("L", (1, 1)), "PNG"))
    file[16:24] = struct.pack(">II", 10_000, 9_000)
    file[29:33] = struct.pack(">I", zlib.crc32(file[12:29]))
    with pytest.raises(PictureError, match="90 megapixels; the limit for PNG is 70"):
        open_picture(bytes(file))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "a.jpg is an empty file"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 1 1\n", "a.jpg is not a picture"),
        (saved(blotches(0), "JPEG")[:900], "a.jpg is damaged"),
        (None, "the limit is 60 MB"),
    ],
    ids=["empty", "postscript", "truncated", "huge"],
)
def test_bad_files_name_their_fault(tmp_path, content, message):
    (tmp_path / "a.jpg").write_bytes(bytes(limits.FILE_BYTES + 1) if content is None else content)
    with pytest.raises(PictureError, match=message):
        open_picture(tmp_path / "a.jpg")


def test_gps_does_not_survive(tmp_path):
    (tmp_path / "gps.jpg").write_bytes(with_gps())
    (tmp_path / "out.jpg").write_bytes(encoded(open_picture(with_gps())))
    assert carries_metadata(tmp_path / "gps.jpg")
    assert not carries_metadata(tmp_path / "out.jpg")
    assert not Image.open(tmp_path / "out.jpg").getexif()


def test_only_a_small_bare_and_sound_upload_is_kept_as_it_came():
    small, large = (encoded(Image.effect_noise((side, side), 40)) for side in (300, 800))
    assert small_copy(small, "a") == small
    assert Image.open(io.BytesIO(small_copy(large, "a"))).size == (768, 768)
    assert not carries_metadata(small_copy(with_gps(), "a"))
    with pytest.raises(PictureError, match=r"a\.jpg is damaged"):
        small_copy(small[: len(small) // 2], "a.jpg")


def test_a_kept_upload_loses_an_srgb_profile_and_no_other():
    picture = blotches(0)
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    renamed = srgb.replace("sRGB".encode("utf-16-be"), "Wide".encode("utf-16-be"))

    def with_profile(profile):
        picture.save(file := io.BytesIO(), "JPEG", icc_profile=profile)
        return file.getvalue()

    assert small_copy(with_profile(srgb), "a") == with_profile(None)
    for other in (renamed, b"damaged"):
        assert small_copy(with_profile(other), "a") == with_profile(other)


@needs_data
def test_real_files_of_every_format():
    files = [path for path in (DATA / "formats").rglob("*") if path.suffix in SUFFIXES]
    pictures = {path.name: open_picture(path) for path in files}
    assert len(pictures) == 38
    same = [(f"Landscape_{number}.jpg", "Landscape_1.jpg") for number in range(9)]
    same += [(f"hopper.{suffix}", "hopper.bmp") for suffix in ("avif", "jpg", "tif")]
    same += [("iss634.gif", "iss634.apng"), ("iss634.webp", "iss634.apng")]
    same += [("pil123p.png", "pil123rgba.png"), ("RGB_10__128x128.heif", "RGB_16__128x128.png")]
    assert [pair for pair in same if distance(*map(pictures.get, pair)) > 8] == []
    assert 100 < np.mean(pictures["L_16__128x128.png"]) < 155
    assert pictures["transparent.webp"].getpixel((0, 0)) == (255, 255, 255)


def icon(fill, outline=None):
    picture = Image.new("RGBA", (128, 128), (0, 0, 0, 0))
    ImageDraw.Draw(picture).ellipse((20, 20, 108, 108), fill, outline, 4)
    return picture


@pytest.mark.parametrize("fill", ["white", "#eeeeee", (255, 255, 255, 90)])
@pytest.mark.parametrize(("mode", "kind"), [("RGBA", "PNG"), ("LA", "PNG"), ("RGBA", "WEBP")])
def test_a_white_icon_on_a_transparent_ground_is_visible(fill, mode, kind):
    file = encoded(icon(fill).convert(mode), kind)
    for seen in (open_picture(file), open_picture(small_copy(file, "icon"))):
        assert min(seen.getpixel((64, 64))) > max(seen.getpixel((2, 2))) + 30
    assert file_key(file) != digest("bytes", file)  # under which a store may hold a blank


@pytest.mark.parametrize("picture", [icon("red"), icon("white", "black")])
def test_what_shows_on_white_stays_there_and_keeps_its_stored_vector(picture):
    file = encoded(picture, "PNG")
    assert open_picture(file).getpixel((2, 2)) == (255, 255, 255)
    assert file_key(file) == digest("bytes", file)


def png_in_sixteen_bit_colour(values):
    def chunk(data):
        return struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))

    header = struct.pack(">IIBBBBB", values.shape[1], values.shape[0], 16, 2, 0, 0, 0)
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for row in values)
    parts = b"IHDR" + header, b"IDAT" + zlib.compress(rows), b"IEND"
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, parts))


@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
def test_a_scan_in_a_sixteen_bit_file_looks_as_it_would_in_eight(bits):
    ramp = np.tile(np.arange(256), (64, 1))
    values = np.round(ramp / 255 * (2**bits - 1)).astype(np.uint16)
    files = [encoded(Image.fromarray(values), kind) for kind in ("PNG", "TIFF")]
    files.append(png_in_sixteen_bit_colour(np.stack([values] * 3, axis=2)))
    for file in files:
        assert np.abs(np.asarray(open_picture(file))[..., 1] - ramp).max() <= 1
        assert (file_key(file) == digest("bytes", file)) == (bits == 16)
    values[0, 0] = 65535  # a hot pixel
    assert bits == 8 or open_picture(values).getpixel((128, 9)) == (128, 128, 128)


@pytest.mark.parametrize(
    ("darkest", "brightest", "border"),
    [(31744, 33744, 31744), (-1000, 1000, -32768), (0, 4095, 65535)],
)
def test_an_offset_a_border_or_a_burnt_in_label_does_not_flatten_a_scan(darkest, brightest, border):
    values = np.tile(np.linspace(darkest, brightest, 256), (64, 1)).astype(np.int32)
    values[:3] = border
    row = np.asarray(open_picture(encoded(Image.fromarray(values), "TIFF")))[30, :, 0]
    assert (row[0], row[128], row[-1]) == pytest.approx((0, 128, 255), abs=7)


def test_a_kind_of_tiff_that_is_not_read_is_called_one():
    with pytest.raises(PictureError, match="kind of TIFF that is not read.*Export 8-bit RGB"):
        open_picture(b"II*\0" + bytes(200))
    negative = saved(Image.new("I;16", (4, 4)), "TIFF", tiffinfo={262: 0})
    with pytest.raises(PictureError, match="kind of TIFF"):
        open_picture(negative)


def test_large_pictures_are_decoded_one_at_a_time_and_small_ones_never_wait():
    small, large = (encoded(blotches(1, (side, side))) for side in (500, 2100))
    with ThreadPoolExecutor(2) as pool:
        with pictures._decoding_a_large_one:
            waiting = pool.submit(open_picture, large)
            assert pool.submit(open_picture, small).result(30).size == (500, 500)
            with pytest.raises(TimeoutError):
                waiting.result(0.5)
        assert waiting.result(30).size == (768, 768)
