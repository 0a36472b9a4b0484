"""Small files that cost a careless reader gigabytes or minutes, and what each should be told."""

import io
import json
import struct

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
from openpyxl.xml.constants import REL_NS

from tests.strain.mutations import parts_of, zipped

VECTORS = [["name", "x", "y"], ["man", 1, 0.1], ["woman", 0.1, 1], ["nurse", 0.2, 0.98]]
CAPTIONS = [["file", "caption"], ["p0.png", "a red blotch"], ["p1.png", "a blue, round one"]]
SHEET = "xl/worksheets/sheet1.xml"
READ = ""  # in place of a refusal


def workbook(rows, **strays):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for place, value in strays.items():
        book.active[place] = value
    book.save(file := io.BytesIO())
    return file.getvalue()


def parquet(store_schema=False, **columns):
    pq.write_table(pa.table(columns), file := io.BytesIO(), store_schema=store_schema)
    return file.getvalue()


def _with(addition, part=SHEET, before=b"</sheetData>"):
    parts = parts_of(workbook(VECTORS))
    assert before in parts[part]
    return zipped(parts | {part: parts[part].replace(before, addition + before, 1)})


def _with_shared_texts(texts, rows=b""):
    parts = parts_of(_with(rows))
    kind = b"application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    listed = b'<Override PartName="/texts.xml" ContentType="%s"/><Override' % kind
    parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace(b"<Override", listed, 1)
    start = b'<sst xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">'
    return zipped(parts | {"texts.xml": start + texts + b"</sst>"})


def _stating_a_small_size():
    data = bytearray(_with(b" " * 2**26, "xl/styles.xml", b"</styleSheet>"))
    struct.pack_into("<I", data, data.rindex(b"xl/styles.xml") - 22, 1000)
    return bytes(data)


def _one_part_as_many_sheets():
    parts = parts_of(_with(b"<row><c/></row>" * 100_000))
    sheets = b'<sheets xmlns:r="%s">' % REL_NS.encode()
    sheets += b'<sheet name="a" sheetId="1" r:id="rId1"/>' * 1000
    return zipped(
        parts | {"xl/workbook.xml": parts["xl/workbook.xml"].replace(b"<sheets>", sheets)}
    )


def _journal(data="{}", html="", answers="{}"):
    entry = dict.fromkeys(["tab", "id", "kept", "title", "finding"], "a")
    entry |= {"settings": {}, "figures": {}, "html": html, "data": "DATA"}
    text = json.dumps({"journal": {"version": 1, "entries": [entry], "answers": "ANSWERS"}})
    return text.replace('"DATA"', data).replace('"ANSWERS"', answers).encode()


def _numbered(pattern, count):
    return "".join(pattern % number for number in range(count))


def _repeated(text, count):
    return pa.DictionaryArray.from_arrays(pa.repeat(pa.scalar(0, pa.int32()), count), [text])


# (the reader, the file's name) -> (what makes the file or else its size, the refusal)
BLOW_UPS = {
    ("vectors", "strays.xlsx"): (lambda: workbook(VECTORS, XFD1="x", A10000="x"), READ),
    ("vectors", "last-cell.xlsx"): (lambda: workbook(VECTORS, XFD1048576="x"), READ),
    ("vectors", "endless.xlsx"): (lambda: _with(b'<row r="9999999999"/>'), "too far apart"),
    ("vectors", "one-row.xlsx"): (lambda: _with(b"<row>%s</row>" % (b"<c/>" * 7**8)), "too many"),
    ("vectors", "packed.xlsx"): (lambda: _with_shared_texts(b"<si/>" * 10**7), "than 32 MB"),
    ("vectors", "sheets.xlsx"): (_one_part_as_many_sheets, "too many"),
    ("vectors", "lying.xlsx"): (_stating_a_small_size, "Bad CRC"),
    ("vectors", "one-text.xlsx"): (
        lambda: _with_shared_texts(
            b"<si><t>%s </t></si>" % (b"a" * 500_000), b'<row><c t="s"><v>0</v></c></row>' * 9000
        ),
        "characters",
    ),
    ("vectors", "entities.xlsx"): (
        lambda: _with(b'<!DOCTYPE a [<!ENTITY b "c">]>', before=b"<worksheet"),
        "document type",
    ),
    ("vectors", "rows.csv"): (lambda: b"name,x,y\n" + b"a;|\t,1,2\n" * 400_000, "than 500 rows"),
    ("vectors", "short-rows.csv"): (lambda: b"name,x,y\n" + b"a\n" * 2_500_000, "than 500 rows"),
    ("vectors", "wide.csv"): (lambda: b"name,x,y" + b"," * 10**6 + b"\na,1,2" * 400, "columns"),
    ("vectors", "digits.csv"): (lambda: b"name,x,y\na,1,2\nb,1,%sx" % (b"1" * 130_000), "row 3"),
    ("vectors", "returns.csv"): (lambda: b"name,x,y" + b"\r" * 10**6 + b"a,1,2", READ),
    ("vectors", "huge.csv"): (2**31, "larger than 5 MB"),
    ("folder", "metadata.xlsx"): (lambda: workbook(CAPTIONS, XFD1="x", A10000="x"), READ),
    ("folder", "metadata.csv"): (
        lambda: b"file,caption" + b"," * 16_000 + b"\np0.png,a" * 20_000,
        "nearly empty",
    ),
    ("folder", "metadata.tsv"): (2**31, "larger than 512 MB"),
    ("folder", "metadata.json"): (
        lambda: json.dumps(
            [{f"k{n}": 1 for n in range(9000)} | {"all": [{"file": "p0.png"}] * 9000}]
        ).encode(),
        "cells",
    ),
    ("folder", "p0.txt"): (2**31, "larger than 32 MB"),
    ("folder", "p0.json"): (lambda: b"[%s{}]" % (b"{}," * 10**7), "1,000,000 values"),
    ("folder", "rows.parquet"): (lambda: parquet(file=_repeated("p0.png", 10**7)), "rows"),
    ("folder", "texts.parquet"): (lambda: parquet(file=_repeated("a" * 10**5, 10**5)), "512 MB"),
    ("folder", "categories.parquet"): (
        lambda: parquet(store_schema=True, file=_repeated("a" * 10**5, 10**5)),
        "512 MB",
    ),
    ("folder", "lists.parquet"): (
        lambda: parquet(file=pa.repeat(pa.scalar([True] * 1000), 21_000)),
        "cells",
    ),
    ("recipe", "huge.toml"): (2**31, "larger than 2 MB"),
    ("recipe", "dotted.toml"): (lambda: b"a." * 100_000 + b"a = 1", "line 1: A name has more"),
    ("recipe", "deep.toml"): (lambda: b"keep = " + b"[" * 100_000, "nested too deeply"),
    ("recipe", "number.toml"): (lambda: b"seed = 0x" + b"f" * 5000, "number is too long"),
    ("recipe", "null.toml"): (lambda: b'path = "a\\u0000"', "null"),
    ("course", "huge.toml"): (2**31, "larger than 2 MB"),
    ("course", "quoted.toml"): (lambda: b"'a' . " * 80_000 + b"a = 1", "A name has more"),
    ("course", "mistakes.toml"): (lambda: _numbered("k%d = 1\n", 5000).encode(), "line 1: There"),
    ("plan", "huge.toml"): (2**31, "larger than 2 MB"),
    ("hand-in", "values.json"): (lambda: _journal('{"a": [%s0]}' % ("{}," * 10**7)), "values"),
    ("hand-in", "deep.json"): (lambda: _journal('{"a":' * 600 + "1" + "}" * 600), "too deeply"),
    ("hand-in", "answers.json"): (
        lambda: _journal(answers=json.dumps({n: {} for n in range(450_000)})),
        "at most 500 items",
    ),
    ("hand-in", "names.json"): (
        lambda: _journal(json.dumps({"a": {"b" * 10**5: [1] * 10**5}})),
        "long names",
    ),
    ("hand-in", "halves.json"): (lambda: _journal(r'{"a": ["\ud800"]}'), READ),
    ("hand-in", "number.json"): (lambda: _journal('{"a": [{"occupation": 1, "b": 1}]}'), READ),
    ("hand-in", "code.json"): (lambda: _journal(html="&#" + "1" * 5000), "markup"),
    ("hand-in", "tags.json"): (lambda: _journal(html="<br>ab" * 5_000_000), "tags"),
    ("hand-in", "nested.json"): (lambda: _journal(html="<div>" * 190_000), "nested too deeply"),
    ("hand-in", "copied.json"): (
        lambda: _journal(html=f'<p><b class="{"a" * 10**5}">' + "<p>a</p>" * 50_000),
        "not closed",
    ),
    ("hand-in", "attributes.json"): (
        lambda: _journal(html=f"<p {_numbered('a%d ', 500_000)}>"),
        READ,
    ),
}
