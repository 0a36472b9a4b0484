"""Whether what a hand-in shows around its results still says what its data says."""

import html
import re

from clip_lab.course.journal import DATA_TAG, RESULT_ENDS, RESULT_STARTS, Journal
from clip_lab.files import digest

SEAL = "page_checksum"  # beside the journal, in the hand-in's data
_KEPT_AS = re.compile(r"Kept as result (\d{1,3}): ([^<]*)<")


def checksum_of(page: str) -> str:
    """It shows a casual edit. Anyone can compute it, so it proves nothing."""
    return digest(_words(_around_the_results(page)))


def edits_in(file: bytes, journal: Journal) -> list[str]:
    """What was changed in the page. Marks go by the data, so this is only a reason to look."""
    is_wide = file[:2] in (b"\xff\xfe", b"\xfe\xff")
    page, tag, data = file.decode("utf-16" if is_wide else "utf-8", "replace").rpartition(DATA_TAG)
    if not tag or page.lstrip("\ufeff \r\n").startswith("{"):
        return []
    summary = _around_the_results(page)
    findings = {str(number): it.finding for number, it in enumerate(journal.entries, 1)}
    edits = [
        f"the summary of result {number}"
        for number, said in _KEPT_AS.findall(summary)[: len(findings)]
        if _words(said) != _bare(findings.get(number, ""))
    ]
    shown = _words(summary)
    edits += [
        f"“{answer.title or key}”"
        for key, answer in journal.answers.items()
        if any(_bare(text) not in shown for text in (answer.reveal, answer.text))
    ]
    sealed = re.search(rf'"{SEAL}": "(\w+)"', data[:100])
    return edits or (["its text"] if sealed and sealed[1] != digest(shown) else [])


def _around_the_results(page: str) -> str:
    first, *results = page.partition("<main")[2].partition("</main>")[0].split(RESULT_STARTS)
    return "".join([first, *(each.partition(RESULT_ENDS)[2] for each in results)]).partition(">")[2]


def _words(markup: str) -> str:
    return _bare(html.unescape(re.sub(r"<[^<>]*>|&#\d{20,}", "", markup)))


def _bare(text: str) -> str:
    return "".join(text.split())
