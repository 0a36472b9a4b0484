"""A heat map laid over its picture."""

import numpy as np
from PIL import Image

from clip_lab.model.heat_map import HeatMap
from clip_lab.reading.pictures import Picture, fitted

_SIDE = 400
# From no weight to the most. Each is lighter than the last, so that it reads without colour too.
_GLOW = np.array([(90, 20, 120), (200, 50, 80), (250, 140, 20), (255, 250, 170)])


def glowing(picture: Picture, heat: HeatMap) -> Picture:
    """The picture in dark grey, lit where a patch raises the score, and black where unseen."""
    grey = fitted(picture, _SIDE).convert("L")
    left, top, right, bottom = np.multiply(heat.box, grey.size * 2).round().astype(int).tolist()
    patches = Image.fromarray((heat.patches / (np.abs(heat.patches).max() or 1)).astype(np.float32))
    size = max(1, right - left), max(1, bottom - top)
    weight = np.asarray(patches.resize(size, Image.Resampling.BICUBIC)).clip(0, 1)[..., None]
    stops = np.linspace(0, 1, len(_GLOW))
    glow = np.concatenate([np.interp(weight, stops, channel) for channel in _GLOW.T], axis=-1)
    seen = 0.5 * np.asarray(grey.crop((left, top, left + size[0], top + size[1])))[..., None]
    opacity = 0.9 * np.minimum(1, 2 * weight)
    whole = grey.point(lambda value: value // 8).convert("RGB")
    lit = (seen * (1 - opacity) + glow * opacity).astype(np.uint8)
    whole.paste(Image.fromarray(lit), (left, top))
    return whole
