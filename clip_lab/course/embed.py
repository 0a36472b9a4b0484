"""The code that puts the lab in a course hub. A plain iframe, since hubs strip scripts."""

import html


def embed_code(link: str) -> str:
    return (
        f'<iframe src="{html.escape(link)}" title="CLIP Lab" width="100%" height="900" '
        'style="border:0" allow="camera; clipboard-read; clipboard-write; fullscreen"></iframe>'
    )
