"""Any ordinary image file -> one upright sRGB picture. The only door for pixels."""

import contextlib
import io
import re
import threading
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageCms, ImageFile, ImageOps, PngImagePlugin

from clip_lab import limits
from clip_lab.errors import PictureError, first_line
from clip_lab.files import digest, hash_file
from clip_lab.reading import visibility

pillow_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = limits.JPEG_PIXELS
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)  # `_open` refuses those
PngImagePlugin.MAX_TEXT_CHUNK = 16 * 2**20  # an editor's history; Pillow allows 1 MB

Picture = Image.Image
PictureSource = str | Path | bytes | Picture

SUFFIXES = frozenset(
    ".jpg .jpeg .jpe .jfif .mpo .png .apng .gif .webp .avif .avifs .heic .heif .hif .bmp "
    ".tif .tiff .jp2 .ppm .pgm".split()
)
# Formats that decode in this process; EPS, for one, would run Ghostscript on an upload.
_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "GIF", "BMP", "TIFF", "JPEG2000", "PPM")
_ODD_TIFF = "is a kind of TIFF that is not read, or a damaged one. Export 8-bit RGB, or 16-bit PNG."
_SRGB_NAMES = ("sRGB", "sRGB built-in", "sRGB IEC61966-2.1")
WORKING_SIDE = 768  # the shorter side: well above what any model looks at
LONGEST_SIDE = 8192
SMALL_PIXELS = 4_000_000
_decoding_a_large_one = threading.Lock()  # a few together would not fit in memory


def open_picture(source: PictureSource, name: str = "") -> Picture:
    """What a viewer shows for `source`: upright, on white, first frame, with no metadata.

    Pictures far larger than a model needs are decoded small. Given a `name`, no message has a path.
    """
    place = name or (source if isinstance(source, str | Path) else "")
    name = name or (Path(source).name if isinstance(source, str | Path) else "The picture")
    try:
        if isinstance(source, str | Path | bytes):
            return _decoded(source, name)
        if isinstance(source, ImageFile.ImageFile) and visibility.has_deep_colour(source):
            source = _decoded(str(source.filename), name) if source.filename else source
        image = source if isinstance(source, Picture) else _from_array(source, name)
        return _loaded(image)
    except PictureError:
        raise
    except (FileNotFoundError, IsADirectoryError) as error:
        raise PictureError(f"There is no picture file at {place!s}.") from error
    except Image.UnidentifiedImageError as error:
        raise PictureError(f"{name} {_why_unknown(source)}") from error
    except Image.DecompressionBombError as error:
        raise PictureError(f"{name} has too many pixels; save a smaller copy.") from error
    except Exception as error:  # each decoder has its own exceptions for damaged data
        cause = getattr(error, "strerror", None) or first_line(error)
        raise PictureError(f"{name} is damaged or unreadable: {cause}.") from error


def _why_unknown(source: Any) -> str:
    with io.BytesIO(source) if isinstance(source, bytes) else Path(source).open("rb") as file:
        start = file.read(132)
    if start.startswith((b"II*", b"II+", b"MM\0")):
        return _ODD_TIFF
    if start.endswith(b"DICM"):
        return "is DICOM, which is not read. Export it as PNG."
    return "is not a picture that can be read. Use JPEG, PNG, HEIC, WebP, AVIF, GIF, BMP or TIFF."


def file_key(source: str | Path | bytes) -> str:
    """What a file's vector is stored under."""
    key = digest("bytes", source) if isinstance(source, bytes) else hash_file(source)
    # Under its plain key, a store may hold the vector of a blank picture.
    return digest("made visible", key) if _needs_help(source) else key


def _needs_help(source: str | Path | bytes) -> bool:
    if isinstance(source, bytes) and source.startswith(b"\xff\xd8"):
        return False  # no JPEG does, and shards hold a million
    with contextlib.suppress(Exception), _open(source, "") as image:  # `open_picture` says why
        if visibility.may_need_help(image):
            with _room_for(image):
                return visibility.needs_help(image)
    return False


def pixels_in(file: bytes) -> int:
    """By its header alone; 0 if it is no picture that would be decoded."""
    try:
        with _open(file, "") as image:
            return image.width * image.height
    except Exception:  # `open_picture` says what is wrong
        return 0


def _decoded(source: str | Path | bytes, name: str) -> Picture:
    with _open(source, name) as image:
        try:
            return _loaded(image, lambda: _open(source, name))
        except OSError:
            data = source if isinstance(source, bytes) else Path(source).read_bytes()
            if image.format not in ("JPEG", "MPO") or (pixels := _without_trailer(data)) == data:
                raise
    with _open(pixels, name) as image:
        return _loaded(image, lambda: _open(pixels, name))


def _room_for(image: Picture) -> contextlib.AbstractContextManager[Any]:
    """All its pixels count: a progressive JPEG is held whole, however small it is decoded."""
    is_small = image.width * image.height <= SMALL_PIXELS
    return contextlib.nullcontext() if is_small else _decoding_a_large_one


def _loaded(image: Picture, reopen: Callable[[], Any] | None = None) -> Picture:
    with _room_for(image):
        if reopen and isinstance(image, ImageFile.ImageFile):  # a caller's own must stay as it is
            image.draft(None, _working_size(image.size))
            image = visibility.with_low_bits(image, reopen)
        return _as_viewed(image)


def _without_trailer(jpeg: bytes) -> bytes:
    """Some phones put their own data straight after the pixels. Too few pixels still fail."""
    at = 2
    while (
        at < len(jpeg) and jpeg[at + 1 : at + 2] != b"\xda"
    ):  # from segment to segment, to the scan
        at += 2 + int.from_bytes(jpeg[at + 2 : at + 4])
    stray = re.compile(rb"\xff[^\x00\xd0-\xd7]").search(jpeg, at + 2)
    return jpeg[: stray.start()] + bytes(16) if stray else jpeg


def _from_array(array: Any, name: str) -> Picture:
    is_array = isinstance(array, np.ndarray)
    is_grey = is_array and array.ndim == 2 and array.dtype in (np.uint8, np.uint16)
    if is_grey or (is_array and array.dtype == np.uint8 and array.shape[2:] in [(2,), (3,), (4,)]):
        return Image.fromarray(array)
    kinds = "a path, a file's bytes, a PIL image or a [height, width, 3] array of uint8"
    given = f"{list(array.shape)} of {array.dtype}" if is_array else f"{array!r:.40}"
    raise PictureError(f"{name} must be {kinds}, not {given}.")


def _open(source: str | Path | bytes, name: str) -> ImageFile.ImageFile:
    size = len(source) if isinstance(source, bytes) else Path(source).stat().st_size
    if size == 0:
        raise PictureError(f"{name} is an empty file.")
    if size > limits.FILE_BYTES:
        raise PictureError(
            f"{name} is {size / 2**20:.0f} MB; the limit is {limits.FILE_BYTES // 2**20} MB."
        )
    image = Image.open(io.BytesIO(source) if isinstance(source, bytes) else source, "r", _FORMATS)
    if visibility.is_misread(image):
        image.close()
        raise PictureError(f"{name} {_ODD_TIFF}")
    most = limits.JPEG_PIXELS if image.format in ("JPEG", "MPO") else limits.PIXELS
    if image.width * image.height > most:
        image.close()
        raise PictureError(
            f"{name} has {image.width * image.height / 1e6:,.0f} megapixels; the limit for "
            f"{image.format} is {most // 10**6}. Save a smaller copy."
        )
    return image


def _working_size(size: tuple[int, int]) -> tuple[int, int]:
    scale = min(1.0, WORKING_SIDE / min(size), LONGEST_SIDE / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _as_viewed(image: Picture) -> Picture:
    image.load()  # before reading the orientation: TIFF turns itself as it loads
    orientation, profile = _orientation(image), image.info.get("icc_profile")
    ground = visibility.DARK_GROUND if visibility.is_lost_on_white(image) else "white"
    picture = visibility.eight_bit(image)
    if picture.has_transparency_data and picture.mode not in ("LA", "RGBA"):
        picture = picture.convert("LA" if picture.mode == "L" else "RGBA")
    elif picture.mode not in ("RGB", "L", "CMYK", "LA", "RGBA"):
        picture = picture.convert("RGB")
    picture = picture.resize(_working_size(picture.size), Image.Resampling.BICUBIC, reducing_gap=2)
    alpha = picture.getchannel("A") if picture.mode in ("LA", "RGBA") else None
    picture = _srgb(picture.convert(picture.mode[:-1]) if alpha else picture, profile)
    if alpha:
        picture = Image.composite(picture, Image.new("RGB", picture.size, ground), alpha)
    picture.info = {}
    picture.getexif()[ExifTags.Base.Orientation] = orientation  # alone: the rest may be broken
    return ImageOps.exif_transpose(picture)


def _orientation(image: Picture) -> int:
    try:
        return image.getexif().get(ExifTags.Base.Orientation, 1)
    except Exception:  # viewers show a photo with broken EXIF as it is stored
        return 1


def _srgb(picture: Picture, profile: bytes | None) -> Picture:
    if profile:
        try:
            source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            target = ImageCms.createProfile("sRGB")
            if converted := ImageCms.profileToProfile(picture, source, target, outputMode="RGB"):
                return converted
        except (OSError, ImageCms.PyCMSError):
            pass  # viewers ignore a profile that is broken or meant for another mode
    return picture if picture.mode == "RGB" else picture.convert("RGB")


def fitted(picture: Picture, longest: int) -> Picture:
    """A copy whose longer side is at most `longest`."""
    smaller = picture.copy()
    smaller.thumbnail((longest, longest), Image.Resampling.BICUBIC)
    return smaller


def encoded(picture: Picture, kind: str = "JPEG", quality: int = 92) -> bytes:
    """The file for `picture`. It holds pixels alone, so no GPS position can travel with it."""
    file = io.BytesIO()
    picture.save(file, kind, quality=quality)
    return file.getvalue()


def pixel_key(picture: Picture) -> str:
    return digest("pixels", str(picture.size), picture.tobytes())


def carries_metadata(source: Path | bytes) -> bool:
    """Whether a file may hold more than pixels and a colour profile, such as a GPS position."""
    harmless = ("jfif", "dpi", "icc_profile", "progress", "adobe", "gamma", "srgb", "transparency")
    with _open(source, "The picture") as image, warnings.catch_warnings(action="ignore"):
        try:
            image.draft(None, (1, 1))  # all its data is still read
            image.load()
        except OSError:
            return True  # such as a phone's trailer
        return image.format not in ("JPEG", "PNG") or any(
            not str(key).startswith(harmless) for key in image.info
        )


def small_copy(data: bytes, name: str) -> bytes:
    """A file to keep in place of `data`: no larger than a model needs, and without metadata."""
    if _is_small_and_bare(data):
        return _without_srgb_profile(data)
    file = io.BytesIO()
    open_picture(data, name).save(file, "JPEG", quality=95, subsampling=0)
    return file.getvalue()


def _is_small_and_bare(data: bytes) -> bool:
    try:
        with _open(data, "") as image:
            is_small = image.size == _working_size(image.size) and len(data) <= 2**20
        # The last also proves that it decodes.
        return is_small and not _needs_help(data) and not carries_metadata(data)
    except Exception:  # `open_picture` says what is wrong
        return False


def _without_srgb_profile(data: bytes) -> bytes:
    """Browsers put one in each JPEG. Converting sRGB to itself takes longer than decoding."""
    with _open(data, "") as image:
        profile = image.info.get("icc_profile") or b""
    try:
        name = ImageCms.getProfileDescription(io.BytesIO(profile)).strip()
    except ImageCms.PyCMSError:
        return data
    if name not in _SRGB_NAMES or len(profile) > 60_000:  # a larger one comes in parts
        return data
    body = b"ICC_PROFILE\0\1\1" + profile  # part one of one
    segment = b"\xff\xe2" + (2 + len(body)).to_bytes(2) + body
    return data.replace(segment, b"", 1)
