"""Pictures that a plain reading would lose: white on a transparent ground, and shallow scans."""

from collections.abc import Callable

import numpy as np
from PIL import Image, ImageFile, ImageFilter

DARK_GROUND = "#283048"
_NEARLY_WHITE = 225
_OTHER_BYTE = {"B": "L", "L": "B", "N": "B"}  # of a 16-bit sample, in Pillow's raw modes


def is_lost_on_white(image: Image.Image) -> bool:
    """Whether it is a shape on a transparent ground, mostly white and with no darker outline."""
    if not image.has_transparency_data or image.mode.startswith("I"):
        return False
    small = image.resize((128, 128), Image.Resampling.NEAREST).convert("RGBA")
    alpha = small.getchannel("A")
    half = np.asarray(alpha).max() / 2  # a watermark is nowhere opaque
    is_shape = np.asarray(alpha) > half
    is_rim = is_shape & (np.asarray(alpha.filter(ImageFilter.MinFilter(5))) <= half)
    is_white = np.asarray(small)[..., :3].min(axis=2) > _NEARLY_WHITE
    if is_shape.mean() > 0.98 or not is_rim.any():  # only its corners are cut off
        return False
    return bool(is_white[is_shape].mean() > 0.6 and is_white[is_rim].mean() > 0.6)


def eight_bit(image: Image.Image) -> Image.Image:
    """A grey picture of any depth, on the scale that its values use."""
    if not image.mode.startswith(("I", "F")):
        return image
    values = np.nan_to_num(np.asarray(image, dtype=np.float32))
    values -= min(0.0, values.min())  # a CT scan starts at -1,024
    brightest = float(values.max())
    if image.mode == "F":
        return _scaled(values, 1.0 if brightest <= 1 else max(255.0, brightest))
    return _scaled(values, max(_white_of(values), brightest * (brightest > 65535)))


def with_low_bits(
    image: ImageFile.ImageFile, reopen: Callable[[], ImageFile.ImageFile]
) -> Image.Image:
    """Pillow keeps the upper byte of 16-bit colour, where a 12-bit scan has next to nothing."""
    if not _has_deep_colour(image):
        return image
    tiles, upper = image.tile, np.asarray(image)
    if upper[..., :3].max() >= 64:
        return image
    values = 256.0 * upper[..., :3].astype(np.float32)
    if _raw_mode(tiles[0]).startswith("RGB"):  # for grey with alpha, Pillow has no way to the rest
        with reopen() as twin:
            twin.tile = [_for_the_other_byte(tile) for tile in tiles]
            values += np.asarray(twin)[..., :3]
    scaled = _scaled(values, _white_of(values))
    if image.mode == "RGBA":
        scaled.putalpha(image.getchannel("A"))
    scaled.info = image.info
    return scaled


def may_need_help(image: ImageFile.ImageFile) -> bool:
    """By its header alone."""
    is_deep = image.mode.startswith(("I", "F")) or _has_deep_colour(image)
    return is_deep or image.has_transparency_data


def needs_help(image: ImageFile.ImageFile) -> bool:
    """Whether anything here makes another picture of it than its full scale on white."""
    if image.mode.startswith(("I", "F")):
        values = np.asarray(image)
        return bool(values.min() < 0 or (image.mode != "F" and _white_of(values) < 65535))
    is_shallow = _has_deep_colour(image) and np.asarray(image)[..., :3].max() < 64
    return bool(is_shallow or is_lost_on_white(image))


def _white_of(values: np.ndarray) -> float:
    """The top of the fewest bits that hold them. Hot pixels and burnt-in marks do not count."""
    bits = int(np.quantile(values, 0.995, method="higher")).bit_length()
    if bits <= 8:  # it may be a thin drawing on black
        bits = int(values.max()).bit_length()
    return 2.0 ** (16 if bits > 14 else max(bits, 8)) - 1


def _scaled(values: np.ndarray, white: float) -> Image.Image:
    return Image.fromarray(np.clip(values * (255 / white) + 0.5, 0, 255).astype(np.uint8))


def _has_deep_colour(image: ImageFile.ImageFile) -> bool:
    is_colour = image.format in ("PNG", "TIFF") and image.mode in ("RGB", "RGBA")
    return is_colour and bool(image.tile) and ";16" in _raw_mode(image.tile[0])


def _raw_mode(tile: ImageFile._Tile) -> str:
    return str(tile.args[0] if isinstance(tile.args, tuple) else tile.args)


def _for_the_other_byte(tile: ImageFile._Tile) -> ImageFile._Tile:
    raw = _raw_mode(tile)[:-1] + _OTHER_BYTE[_raw_mode(tile)[-1]]
    return tile._replace(args=(raw, *tile.args[1:]) if isinstance(tile.args, tuple) else raw)
