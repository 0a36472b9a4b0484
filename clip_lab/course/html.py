"""The course's own templates, beside those of the views."""

from pathlib import Path
from typing import Any

from clip_lab.views.common import html

_TEMPLATES = html.environment(Path(__file__).with_name("templates"))


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values)
