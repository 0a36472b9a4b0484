"""The page, as `Lab.serve` hands it back."""

import html
from typing import Any

from clip_lab.classroom.room import Classroom
from clip_lab.course.embed import embed_code
from clip_lab.web.gradio_internals import close_for_good

# Colab's own way to reach a port of its machine, for the notebook's owner alone.
_THROUGH_COLAB = """<div></div><script>(async (place) => {{
  const frame = Object.assign(place, {{ innerHTML: {frame} }}).firstChild;
  frame.src = await google.colab.kernel.proxyPort({port});
}})(document.currentScript.previousSibling)</script>"""


class Served:
    """The page, running at `.url`, with the Gradio tabs at `.url` + "gradio"."""

    def __init__(self, blocks: Any, room: Classroom) -> None:
        self.url: str = (blocks.share_url or blocks.local_url).rstrip("/") + "/"
        self._running: tuple[Any, Classroom] | None = blocks, room

    def __repr__(self) -> str:
        return f"Served(url={self.url!r})"

    def wait(self) -> None:
        """In a script: serve until Ctrl-C."""
        if self._running:
            self._running[0].block_thread()

    def close(self) -> None:
        """Stop the server and its background work, and free what they held."""
        if self._running:
            (blocks, room), self._running = self._running, None
            room.close()
            close_for_good(blocks)

    def _repr_html_(self) -> str:
        blocks = self._running[0] if self._running else None
        if blocks is None:
            return "<p>The page has been closed.</p>"
        if blocks.is_colab and not blocks.share_url:
            return _THROUGH_COLAB.format(frame=repr(embed_code("")), port=blocks.server_port)
        if blocks.is_hosted_notebook and not blocks.share_url:
            return (
                "<p>This notebook runs on another machine, so only a public link can reach the "
                "page. Allow the notebook to use the internet, and serve with share=True.</p>"
            )
        link = html.escape(self.url)
        return f'<p><a href="{link}" target="_blank">{link}</a></p>{embed_code(self.url)}'
