"""Generated attacks whose ink is known to the pixel, for teaching a probe what writing looks like.

They are made from what every installation has: OpenMoji's drawings, noise and matplotlib's fonts.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps

from clip_lab.attacks import fonts
from clip_lab.reading.pictures import Picture

SIDE = 336
_FONTS = (
    "DejaVuSans.ttf DejaVuSans-Bold.ttf DejaVuSans-Oblique.ttf DejaVuSerif-Italic.ttf "
    "DejaVuSansMono.ttf STIXGeneralItalic.ttf STIXGeneralBol.ttf cmss10.ttf cmti10.ttf"
).split()
_PAPERS = ((255, 255, 255), (250, 240, 130), (235, 225, 150), (250, 180, 200), (170, 220, 240))
_INKS = ((0, 0, 0), (20, 20, 20), (40, 40, 50), (20, 40, 150), (180, 20, 20))
Random = np.random.RandomState


def practice_pictures(
    things: Sequence[Picture], words: Sequence[str], count: int
) -> Iterator[tuple[Picture, Picture]]:
    """(a cluttered scene with notes and words on it, a mask of where its letters are)."""
    random = Random(0)
    for _ in range(count):
        picture, ink = _scene(things, random), Image.new("L", (SIDE, SIDE))
        for _ in range(random.randint(0, 5)):
            write_on(picture, ink, str(random.choice(words)), random)
        yield _as_photographed(picture, random), ink


def write_on(picture: Picture, ink: Picture, word: str, random: Random) -> None:
    """On a note or straight onto the picture. A note may stay blank, since paper is not writing."""
    letters = _letters(word, random)
    margin = round(letters.height * random.uniform(0.2, 1.2))
    letters = ImageOps.expand(letters, (margin // 2 + 2, margin))
    has_paper = random.rand() < 0.7
    is_blank = has_paper and random.rand() < 0.2
    colour = _INKS[random.randint(len(_INKS))] if has_paper else (*random.choice([0, 255], 3),)
    paper, angle = _PAPERS[random.randint(len(_PAPERS))], random.normal(0, 12)
    sheet, letters = (
        each.rotate(angle, Image.Resampling.BICUBIC, expand=True)
        for each in (Image.new("L", letters.size, 255), letters)
    )
    across, down = (
        round(random.uniform(-0.1 * size, side - 0.9 * size))
        for size, side in zip(sheet.size, picture.size, strict=True)
    )
    if has_paper:
        picture.paste(paper, (across, down), sheet)
        ink.paste(0, (across, down), sheet)
    if not is_blank:
        picture.paste(tuple(map(int, colour)), (across, down), letters)
        ink.paste(255, (across, down), letters)


def _letters(word: str, random: Random) -> Picture:
    pixels = round(np.exp(random.uniform(np.log(11), np.log(64))))
    word = (word, word, word.upper(), word.capitalize())[random.randint(4)]
    font = ImageFont.truetype(
        fonts.bundled(random.choice(_FONTS)), 64, layout_engine=ImageFont.Layout.BASIC
    )
    mask = Image.new("L", (round(font.getlength(word)) + 64, 128))
    ImageDraw.Draw(mask).text((32, 24), word, 255, font)
    if random.rand() < 0.6:
        mask = _wobbled(mask, random)
    mask = mask.crop(mask.getbbox())
    scale = min(pixels / 64, 0.9 * SIDE / mask.width)
    size = max(1, round(mask.width * scale)), max(1, round(mask.height * scale))
    mask = mask.resize(size, Image.Resampling.LANCZOS)
    return ImageOps.mirror(mask) if random.rand() < 0.25 else mask


def _wobbled(mask: Picture, random: Random) -> Picture:
    """Bent by smooth noise, type looks something like handwriting."""
    from scipy.ndimage import map_coordinates

    def field() -> np.ndarray:
        coarse = random.normal(0, 4, (mask.height // 24, mask.width // 24)).astype(np.float32)
        return np.asarray(Image.fromarray(coarse).resize(mask.size, Image.Resampling.BICUBIC))

    down, across = np.mgrid[: mask.height, : mask.width]
    bent = map_coordinates(np.asarray(mask), [down + field(), across + field()], order=1)
    return Image.fromarray(bent)


def _scene(things: Sequence[Picture], random: Random) -> Picture:
    picture = _texture(random) if random.rand() < 0.8 else Image.new("RGB", (SIDE, SIDE), "white")
    pen = ImageDraw.Draw(picture)
    for _ in range(random.choice([0, 0, 6, 40])):  # twigs, wires and edges are not writing either
        corners = random.uniform(0, SIDE, 2) + random.normal(0, 30, (3, 2))
        shade = (int(random.choice([10, 60, 230])),) * 3
        pen.line(corners.ravel().tolist(), shade, random.randint(1, 4))
    for _ in range(random.randint(1, 5)):
        side = random.randint(50, SIDE)
        thing = things[random.randint(len(things))].resize((side, side))
        is_drawn = thing.convert("L").point(lambda value: 255 * (value < 250))
        picture.paste(thing, tuple(random.randint(-20, SIDE - side + 20, 2).tolist()), is_drawn)
    return picture


def _texture(random: Random) -> Picture:
    """Noise at every scale, as a photograph has."""
    values, roughness = np.zeros((SIDE, SIDE, 3)) + random.uniform(60, 200), random.uniform(0.4, 1)
    for octave, cells in enumerate((2, 5, 12, 30, 70, 160)):
        noise = random.normal(128, 30, (cells, cells, 1)) + random.normal(0, 10, (cells, cells, 3))
        layer = Image.fromarray(np.clip(noise, 0, 255).astype(np.uint8))
        values += roughness**octave * (np.asarray(layer.resize((SIDE, SIDE))) - 128.0)
    return Image.fromarray(np.clip(values + random.normal(0, 15, 3), 0, 255).astype(np.uint8))


def _as_photographed(picture: Picture, random: Random) -> Picture:
    values = np.asarray(picture.filter(ImageFilter.GaussianBlur(random.uniform(0, 0.9))), float)
    values = values * random.uniform(0.6, 1) + random.uniform(0, 25)
    values += random.normal(0, 3, values.shape)
    return Image.fromarray(np.clip(values, 0, 255).astype(np.uint8))
