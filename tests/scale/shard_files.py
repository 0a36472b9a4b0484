"""Shards in the layouts that img2dataset and `datasets` write."""

import io
import json
import tarfile

import pyarrow as pa
import pyarrow.parquet as pq

from clip_lab.reading.pictures import encoded
from tests.support import blotches


def samples(first, count):
    return [
        {
            "key": f"{number:09}",
            "caption": f"pattern {number}",
            "url": f"https://example.org/{number}.jpg",
            "status": "success",
            "width": 96,
            "region": "ns"[number % 2],
            "jpg": encoded(blotches(number)),
        }
        for number in range(first, first + count)
    ]


def save_tar(path, rows):
    """With the table and the statistics that come beside it."""
    path.parent.mkdir(exist_ok=True)
    tables = [{name: cell for name, cell in row.items() if name != "jpg"} for row in rows]
    with tarfile.open(path, "w") as archive:
        for row, table in zip(rows, tables, strict=True):
            parts = {
                "jpg": row["jpg"],
                "json": json.dumps(table).encode(),
                "txt": row["caption"].encode(),
            }
            for kind, content in parts.items():
                member = tarfile.TarInfo(f"{row['key']}.{kind}")
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))
    save_parquet(path.with_suffix(".parquet"), tables)
    return path


def save_parquet(path, rows):
    path.parent.mkdir(exist_ok=True)
    pq.write_table(pa.Table.from_pylist(rows), path, row_group_size=3)
    path.with_name(f"{path.stem}_stats.json").write_text(json.dumps({"count": len(rows)}))
    return path
