import dataclasses

from clip_lab.attacks import self_check, writing
from clip_lab.attacks.defences import HIDE
from clip_lab.measures.rates import Rate
from tests.web.student import Lab, Student


def test_siglips_check_is_frozen_and_says_what_was_measured(siglip, siglip_encoder):
    before = siglip_encoder.calls
    check = self_check.check_model(siglip)
    assert siglip_encoder.calls == before
    assert check.finds_the_word
    assert (check.effect_of(HIDE), check.effect_of("mirror")) == ("helps", "helps")
    assert check.effect_of("mirror", "mirrored") == "does harm"
    assert "no surer than chance" in dataclasses.replace(check, found=Rate(8, 30)).about_the_map


def test_it_uses_no_drawing_that_the_probe_was_fitted_on(tiny, monkeypatch):
    monkeypatch.setattr(writing, "PRACTICE_PICTURES", 160)
    monkeypatch.setattr(self_check, "ATTACKS", 30)
    monkeypatch.setattr(self_check, "measure_accuracy", lambda _, scenes, **__: scenes)
    monkeypatch.setattr(self_check, "remembered", lambda *_: (0, 0))
    checked = {
        it.item.open().tobytes() for it in self_check.check_model(tiny).accuracy.kinds["clean"]
    }
    assert len(checked) == 30 and checked.isdisjoint(it.tobytes() for it in writing._drawings())


def test_the_page_claims_nothing_for_a_model_that_cannot_read(tiny_clip, gallery):
    student = Student(Lab(tiny_clip, gallery))
    check = student.lab.room.self_check
    assert check.about_the_map in student.tap("attack", label="cup") and check.found.total == 2
    defended = student.tap("attack", view="defend").result
    assert defended.count("On this model it makes no clear difference") == 4
