"""The four tools as Gradio tabs. Each file adds one tab, with its endpoints of the web API."""

from collections.abc import Mapping

import gradio as gr

from clip_lab.classroom.room import Classroom
from clip_lab.course.outline import Course
from clip_lab.demo import added, attack, hosting, image_search, look, probe, text_search
from clip_lab.demo.tools import Tools

TABS = image_search, text_search, probe, attack


def build_demo(course: Course, room: Classroom, own_tabs: Mapping[str, gr.Blocks]) -> gr.Blocks:
    hosting.prepare_gradio()
    tools = Tools(room)
    with gr.Blocks(title=course.title, analytics_enabled=False) as demo:
        look.header(course)
        with gr.Tabs(elem_id="tools") as tabs:
            for tab in TABS:
                if course.offers(tab.NAME):
                    with gr.Tab(tab.TITLE, id=tab.NAME, elem_classes="built-in") as made:
                        tab.build(tools, demo, made)
            added.build(own_tabs, demo, tabs)
        for tab in TABS:
            tab.add_endpoints(tools)
    return hosting.with_safe_launch(demo, course, room)
