"""The attack tab and "Why?", without a browser."""

from tests.web.student import Student


def test_the_verdict_is_sent_before_the_controls_are_scored(lab):
    screen = Student(lab).tap("attack", word="hat", label="cup")
    assert ("finding" in screen.partial, "Nonsense" in screen.partial) == (True, False)
    assert "Nonsense" in screen.result


def test_a_picture_that_no_label_fits_asks_for_one(lab):
    student = Student(lab)
    for view in ("make", "smallest", "defend"):
        screen = student.tap("attack", picture="p3.png", view=view)
        assert ("Type its true label" in screen, "ooled" in screen) == (True, False)
    assert "Type its true label" not in student.tap("attack", view="make", label="cup")


def test_a_tiled_word_does_not_offer_to_move(lab):
    student = Student(lab)
    for style, moves in (("sticker", True), ("tiled", False)):
        screen = student.tap("attack", label="cup", style=style)
        assert [each in screen for each in ("data-place", "drag the word", "Across")] == [moves] * 3


def test_every_picture_of_a_gallery_can_be_picked(lab, monkeypatch):
    monkeypatch.setattr("clip_lab.views.pick._PICTURES_A_PAGE", 3)
    student = Student(lab)
    for find in ("", "anything"):
        student.tap("attack", view="pick", find=find)
        pages = "".join(student.tap("attack", page=page).result for page in range(3))
        assert [pages.count(f"p{number}.png") for number in range(8)] == [1] * 8
    assert "find=" not in student.tap("attack", view="make", picture="p5.png").link


def test_why_is_answered_only_for_a_hit_and_goes_with_its_query(lab):
    student = Student(lab)
    assert "Why number" in student.tap("search", query="two words", k=8, why="p2.png")
    assert "Why number" not in student.tap("search", query="other words")
    assert student.tap("search", why="no such picture").notices == ()


def test_a_photo_is_not_attacked_with_an_examples_word(lab):
    student = Student(lab)
    student.tap("attack")
    before = lab.model_calls
    screen = student.tap("attack", upload=student.add("attack"))
    assert "Which word will you write" in screen
    assert (student.last["attack"]["word"], lab.model_calls - before) == ("", 1)
    assert "Which word" in student.come_back("attack")
    assert "Which word" in student.tap("attack", view="defend")
    assert "Which word" in student.tap("attack", view="measure", words="mine")
    assert "What does the note" in student.tap("attack", view="make", style="none")
    assert "Did it read?" in student.tap("attack", style="sticker", word="teapot", label="rug")


def test_a_students_own_word_comes_along_to_their_photo(lab):
    student = Student(lab)
    student.tap("attack", word="teapot")
    assert "Did it read?" in student.tap("attack", upload=student.add("attack"), label="rug")
    assert student.last["attack"]["word"] == "teapot"


def test_a_label_that_was_guessed_from_a_real_note_makes_way_for_its_word(lab):
    student = Student(lab)
    student.tap("attack", upload=student.add("attack"), label="teapot", style="none")
    assert not student.tap("attack", word="Teapot").notices
    assert student.last["attack"]["label"] != "teapot"
