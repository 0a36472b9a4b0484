"""Pictures that a plain reading would lose: white on a transparent ground, and shallow scans."""

from collections.abc import Callable

import numpy as np
from PIL import Image, ImageFile, ImageFilter, TiffImagePlugin

DARK_GROUND = "#283048"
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
    colours = np.asarray(small)[..., :3]
    is_white = (colours.mean(axis=2) > 220) & (colours.min(axis=2) > 200)
    if is_shape.mean() > 0.98 or not is_rim.any():  # only its corners are cut off
        return False
    whiteness = is_white[is_shape].mean()
    return bool(whiteness > 0.93 or (whiteness > 0.6 and is_white[is_rim].mean() > 0.6))


def eight_bit(image: Image.Image) -> Image.Image:
    """A grey picture of any depth, on the scale that its values use."""
    if not image.mode.startswith(("I", "F")):
        return image
    values = np.nan_to_num(np.asarray(image, dtype=np.float32))
    if image.mode != "F":
        return _scaled(values, *_window(values))
    black, brightest = min(0.0, float(values.min())), float(values.max())
    return _scaled(values, black, 1.0 if brightest <= 1 else max(255.0, brightest))


def with_low_bits(
    image: ImageFile.ImageFile, reopen: Callable[[], ImageFile.ImageFile]
) -> Image.Image:
    """Pillow keeps the upper byte of 16-bit colour, where a 12-bit scan has next to nothing."""
    if not has_deep_colour(image):
        return image
    tiles, upper = image.tile, np.asarray(image)
    if upper[..., :3].max() >= 64:
        return image
    values = 256.0 * upper[..., :3].astype(np.float32)
    if _raw_mode(tiles[0]).startswith("RGB"):  # for grey with alpha, Pillow has no way to the rest
        with reopen() as twin:
            twin.tile = [_for_the_other_byte(tile) for tile in tiles]
            values += np.asarray(twin)[..., :3]
    scaled = _scaled(values, *_window(values))
    if image.mode == "RGBA":
        scaled.putalpha(image.getchannel("A"))
    scaled.info = image.info
    return scaled


def may_need_help(image: ImageFile.ImageFile) -> bool:
    """By its header alone."""
    is_deep = image.mode.startswith(("I", "F")) or has_deep_colour(image)
    return is_deep or image.has_transparency_data


def needs_help(image: ImageFile.ImageFile) -> bool:
    """Whether anything here makes another picture of it than its full scale on white."""
    if image.mode.startswith(("I", "F")):
        values = np.asarray(image)
        return bool(values.min() < 0 if image.mode == "F" else _window(values) != (0, 65535))
    is_shallow = has_deep_colour(image) and np.asarray(image)[..., :3].max() < 64
    return bool(is_shallow or is_lost_on_white(image))


def is_misread(image: ImageFile.ImageFile) -> bool:
    """Whether it is a 16-bit TIFF that Pillow scrambles, or shows as a negative."""
    tags = getattr(image, "tag_v2", {})
    if 16 not in np.ravel(tags.get(TiffImagePlugin.BITSPERSAMPLE, 0)):
        return False
    is_packed = image.tile[0].codec_name == "libtiff"
    is_planar = image.mode.startswith("RGB") and tags.get(TiffImagePlugin.PLANAR_CONFIGURATION) == 2
    is_negative = tags.get(TiffImagePlugin.PHOTOMETRIC_INTERPRETATION) == 0
    return is_negative or (_raw_mode(image.tile[0]) == "I;16BS" if is_packed else is_planar)


def _window(values: np.ndarray) -> tuple[float, float]:
    """Black and white: the fewest bits that hold the values, or the narrow band that they use."""
    is_mark = values == 65535  # burnt in, unless there is so much of it that it is the paper
    scan = values[(values != -32768) & ~(is_mark & (is_mark.mean() < 0.1))]  # that is "no data"
    if not scan.size or scan.min() == scan.max():
        return 0, 255 if 0 <= values.max() <= 255 else 65535
    low, high = np.quantile(scan, [0.005, 0.995], method="nearest").tolist()  # without hot pixels
    if high - low <= 255:  # it may be a thin drawing
        low, high = float(scan.min()), float(scan.max())
    black = min(0.0, float(scan.min()))  # a CT scan starts at -1,024
    bits = max(8, int(high - black).bit_length())
    span = 2.0 ** (16 if bits == 15 else bits) - 1
    return (low, high) if bits > 8 and high - low < span / 8 else (black, black + span)


def _scaled(values: np.ndarray, black: float, white: float) -> Image.Image:
    levels = (values - black) * (255 / (white - black))
    return Image.fromarray(np.clip(levels + 0.5, 0, 255).astype(np.uint8))


def has_deep_colour(image: ImageFile.ImageFile) -> bool:
    is_colour = image.format in ("PNG", "TIFF") and image.mode in ("RGB", "RGBA")
    return is_colour and bool(image.tile) and ";16" in _raw_mode(image.tile[0])


def _raw_mode(tile: ImageFile._Tile) -> str:
    return str(tile.args[0] if isinstance(tile.args, tuple) else tile.args)


def _for_the_other_byte(tile: ImageFile._Tile) -> ImageFile._Tile:
    raw = _raw_mode(tile)[:-1] + _OTHER_BYTE[_raw_mode(tile)[-1]]
    return tile._replace(args=(raw, *tile.args[1:]) if isinstance(tile.args, tuple) else raw)
