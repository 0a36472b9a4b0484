"""A view's link as a QR code and as an iframe."""

import functools
import os
import re
from dataclasses import dataclass

import segno

from clip_lab.course.embed import embed_code
from clip_lab.errors import LabError


@dataclass(frozen=True)
class Share:
    link: str
    embed: str
    qr_code: str  # a data URL; empty if the link is too long for one


@functools.lru_cache(256)
def share(page: str, query: str) -> Share:
    """`page` is the address that the visitor's browser reports."""
    if host := os.environ.get("SPACE_HOST"):
        page = f"https://{host.partition(',')[0].strip()}/"
    is_page = re.fullmatch(r"https?://[^\s?#]{1,300}", page)
    if not (is_page and re.fullmatch(r"\?[!-~]{1,32000}", query)):
        raise LabError("The page's address could not be read, so there is no link to share.")
    try:
        qr_code = segno.make(page + query, error="l").svg_data_uri(border=4, light="white")
    except segno.DataOverflowError:
        qr_code = ""
    return Share(page + query, embed_code(f"{page}{query}&embed=1"), qr_code)
