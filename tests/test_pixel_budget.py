import threading

from clip_lab.reading import pictures
from clip_lab.reading.pixel_budget import PixelBudget
from tests.support import blotches, until


def test_huge_pictures_go_singly_and_smaller_ones_first():
    budget, started, release = PixelBudget(), [], threading.Semaphore(0)

    def decode(megapixels):
        with budget.spending(megapixels * 10**6):
            started.append(megapixels)
            release.acquire()

    def arrive(megapixels):
        before = len(started) + len(budget._waiting)
        threading.Thread(target=decode, args=(megapixels,), daemon=True).start()
        until(lambda: len(started) + len(budget._waiting) > before)

    for megapixels in (200, 200, 60, 12, 12, 12, 1):
        arrive(megapixels)
    until(lambda: len(started) == 4)
    assert (started, len(budget._waiting)) == ([200, 12, 12, 1], 3)
    release.release(7)
    until(lambda: len(started) == 7)
    assert started[4:] == [12, 60, 200]


def test_every_decoding_is_counted_at_its_full_size(monkeypatch):
    counted, spending = [], pictures._budget.spending
    monkeypatch.setattr(pictures._budget, "spending", lambda n: counted.append(n) or spending(n))
    picture = blotches(0, (3200, 2400))
    for source in (pictures.encoded(picture), picture):
        assert pictures.open_picture(source).size == (1024, 768)
    assert counted == [3200 * 2400] * 2
