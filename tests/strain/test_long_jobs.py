"""A job that keeps giving way may outlast the time for which visitors' vectors are kept."""

import time

from clip_lab.model import visitors
from clip_lab.model.results import remembered


def test_finished_parts_are_kept_while_the_job_comes_back_for_them(tiny):
    embedders, computed = visitors.VisitorEmbedders(tiny), []
    model = embedders.fast()

    def first_part(model):
        computed.append("first part")
        return 1

    def take_a_turn():
        remembered(model, ["first part"], first_part)
        model.texts(["the start of its second part"])

    take_a_turn()
    model.texts(["of a job that was abandoned"])
    between, calls = time.monotonic(), tiny.encoder.calls
    take_a_turn()
    embedders._memory._entries.expire(between + visitors._KEEP_SECONDS - 1e-7)
    take_a_turn()
    assert (computed, tiny.encoder.calls) == (["first part"], calls)
    model.texts(["of a job that was abandoned"])
    assert tiny.encoder.calls == calls + 1
