"""Nothing that parses Python fails because another thread parses at the same moment."""

import ast

import pytest

from clip_lab import fingerprint
from clip_lab.gallery.cells import _listed_in


@pytest.fixture
def collide(monkeypatch):
    """Makes the next parses fail, as Python 3.11.7 does when two overlap."""
    parse = ast.parse

    def collide(times):
        failures = [SystemError("AST constructor recursion depth mismatch")] * times

        def colliding(*arguments, **options):
            if failures:
                raise failures.pop()
            return parse(*arguments, **options)

        monkeypatch.setattr(ast, "parse", colliding)
        return failures

    return collide


def test_a_fingerprint_survives_a_collision(collide):
    alone = fingerprint.fingerprint("clip_lab.attacks.overlay", "draw")
    fingerprint.fingerprint.cache_clear()
    fingerprint._read.cache_clear()
    left = collide(2)
    assert fingerprint.fingerprint("clip_lab.attacks.overlay", "draw") == alone
    assert not left


def test_a_list_of_captions_survives_a_collision(collide):
    left = collide(2)
    assert _listed_in("['a dog', 'a pup']") == ["a dog", "a pup"]
    assert not left


def test_a_lasting_fault_is_not_hidden(collide):
    left = collide(100)
    with pytest.raises(SystemError):
        _listed_in("['a dog']")
    left.clear()
