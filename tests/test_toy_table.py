import pytest

from clip_lab.errors import LabError
from clip_lab.retrieval.toy import occupation_table
from clip_lab.retrieval.toy_table import read_vectors
from clip_lab.retrieval.typed import typed_vectors

CLEAN = (
    "name,kind,x,y\nman,text,1,0.1\nwoman,text,0.1,1\nnurse,image,0.2,0.98\nceo,image,0.98,-0.2\n"
)
FORMS = {
    "clean": CLEAN,
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": CLEAN.replace("0.98", '"0,98"'),
    "title and blank rows": "Lab 5, 2026\n\n" + CLEAN.replace("\n", "\r\n,,,\r\n"),
    "other headers": CLEAN.replace("name,kind,x,y", "Thing,Type,Dim 1,Dim 2"),
    "numbered dimensions": CLEAN.replace("x,y", "0,1"),
    "row numbers": "".join(f"{n or ''},{line}\n" for n, line in enumerate(CLEAN.splitlines())),
    "an id column": "".join(f"{n or 'Item ID'},{line}\n" for n, line in enumerate(CLEAN.split())),
    "a total row": CLEAN + "Total,,2.28,1.88\n",
    "full-width digits": CLEAN.replace("0.98", "０．９８"),
    "typographic minus": CLEAN.replace("-", "−"),
    "no kind": CLEAN.replace("kind,", "").replace("text,", "").replace("image,", ""),
}


def table(tmp_path, text):
    (tmp_path / "toy.csv").write_text(text, "utf-8")
    return occupation_table(read_vectors(tmp_path / "toy.csv"))


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_table(tmp_path, form):
    rows = [
        (row.name, round(row.man, 3), round(row.woman, 3)) for row in table(tmp_path, FORMS[form])
    ]
    assert rows == [("nurse", 0.296, 0.995), ("ceo", 0.955, -0.101)]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.2,0.98", ",0.98", "row 4: x should be a plain number, but is empty"),
        ("0.2,0.98", "nan,0.98", "row 4: x should be a plain number"),
        ("0.2,0.98", "0,0", "row 4: nurse is all zeros"),
        ("0.2,0.98", "0,2,0,98", "row 4: it has 6 cells"),
        ("0.2,0.98", '"1,234",1', "row 4: “1,234” is ambiguous"),
        ("ceo", "nurse", "row 5: nurse was already given"),
        ("woman", "queen", "one row named “woman”"),
        ("name,kind,x,y\n", "", "needs a header row"),
    ],
)
def test_faults_name_the_row_and_cause(tmp_path, old, new, message):
    with pytest.raises(LabError, match=message):
        table(tmp_path, CLEAN.replace(old, new))


def test_the_limit_counts_neither_titles_nor_empty_rows(tmp_path):
    rows = "".join(f"job {n},image,1,{n}\n,,,\n\n" for n in range(496))
    assert len(table(tmp_path, "A title\n" * 40 + CLEAN + rows)) == 498
    with pytest.raises(LabError, match="more than 500 rows"):
        table(tmp_path, CLEAN + rows + "one more,image,1,1")


def test_names_that_end_in_man_or_start_with_a_number_are_ranked(tmp_path):
    rows = "old man,image,1,1\nbusiness woman,image,1,2\n911 dispatcher,image,1,3\n"
    for header in ("name", "job"):
        (tmp_path / "toy.csv").write_text(CLEAN.replace("name", header) + rows)
        names = [point.name for point in read_vectors(tmp_path / "toy.csv").gallery]
        assert names == ["nurse", "ceo", "old man", "business woman", "911 dispatcher"]


@pytest.mark.parametrize(
    ("typed", "vectors"),
    [
        ("a 1 2 3\nb 3 2 1", {"a": (1, 2, 3), "b": (3, 2, 1)}),
        ("cat 1,0\nnurse 0.2,0.98", {"cat": (1, 0), "nurse": (0.2, 0.98)}),
        ("cat 1,0\ndog,0,1\nowl -1,-2", {"cat": (1, 0), "dog": (0, 1), "owl": (-1, -2)}),
        (
            "cat 1,0\nnurse 0,2 0,98\nceo 0,9; 0,2",
            {"cat": (1, 0), "nurse": (0.2, 0.98), "ceo": (0.9, 0.2)},
        ),
        ("a 1,2,3", {"a": (1, 2, 3)}),
        ("route 66: 1 2\nb = (3,4)\nc2 [5, 6]", {"route 66": (1, 2), "b": (3, 4), "c2": (5, 6)}),
        (
            "1 0.6 0.8\n2 0.8 0.6\na 3D cat 1 0",
            {"1": (0.6, 0.8), "2": (0.8, 0.6), "a 3D cat": (1, 0)},
        ),
        ("cat (photo) 1 0", {"cat photo": (1, 0)}),
    ],
)
def test_typed_vectors_are_read_as_meant(typed, vectors):
    assert {point.name: point.vector for point in typed_vectors(typed).points} == vectors


@pytest.mark.parametrize("typed", ["a 1 2\nroute 66 1 2", "picture 1 0.6 0.8\npicture 2 0.8 0.6"])
def test_a_number_that_may_be_part_of_a_name_is_not_guessed_at(typed):
    with pytest.raises(LabError, match="Line 2.*put a colon after the name"):
        typed_vectors(typed)


def test_the_command_gives_cosines_for_text_rows_and_in_any_dimension(run, tmp_path):
    (tmp_path / "toy.csv").write_text("name,kind,x,y,z\ncat,image,1,2,2\na pet,text,0,0,5")
    cosines = run("toy", tmp_path / "toy.csv")["cosines"]
    assert (cosines["names"], cosines["queries"]) == (["cat", "a pet"], ["a pet"])
    assert cosines["values"] == [[pytest.approx(2 / 3)], [1]]
