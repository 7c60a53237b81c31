"""DeltaLake.Table, on tables that Spark and delta-rs wrote and on logs made from the protocol."""

import base64
import json
import os
import struct
import tarfile
import uuid
import zlib
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import Pqflow
from dataflows import write
from deltalake import DeltaTable, write_deltalake

GOLDEN = sorted(Path(os.environ.get("PQFLOW_SHARED", "/nowhere")).glob("delta-tables/*.tar.zst"))
TABLE = 'DeltaLake.Table(Folder.Contents("t"))'


def read(pqflow: Pqflow, expression: str = TABLE, *options: object) -> Any:
    done = pqflow("eval", "-e", expression, "--format", "json", *options)
    assert done.stderr == ""
    return json.loads(done.stdout, parse_float=Decimal)


def refusal(pqflow: Pqflow, expression: str = TABLE) -> str:
    return pqflow("eval", "-e", expression, "--format", "json", status=1).stderr


def comparable(value: Any, kind: pa.DataType) -> Any:
    """One form for a cell, whether it comes from pyarrow or from pqflow's JSON."""
    if value is None:
        return None
    if pa.types.is_struct(kind):
        assert list(value) == [field.name for field in kind]
        return [comparable(value[field.name], field.type) for field in kind]
    if pa.types.is_map(kind):
        pairs = value.items() if isinstance(value, dict) else value
        pairs = [(pair["key"], pair["value"]) if isinstance(pair, dict) else pair for pair in pairs]
        return [(comparable(key, kind.key_type), comparable(item, kind.item_type)) for key, item in pairs]
    if pa.types.is_list(kind):
        return [comparable(item, kind.value_type) for item in value]
    if pa.types.is_timestamp(kind):
        return (datetime.fromisoformat(value) if isinstance(value, str) else value).replace(tzinfo=None)
    if pa.types.is_binary(kind):
        return base64.b64decode(value) if isinstance(value, str) else value
    if pa.types.is_decimal(kind):
        return Decimal(value).normalize()
    return float(value) if pa.types.is_floating(kind) else str(value)


@pytest.mark.skipif(not GOLDEN, reason="PQFLOW_SHARED does not hold the Delta project's golden tables")
@pytest.mark.parametrize("archive", GOLDEN, ids=lambda path: path.name.split(".")[0])
def test_a_golden_table(pqflow: Pqflow, tmp_path: Path, archive: Path) -> None:
    with tarfile.open(fileobj=pa.input_stream(archive, compression="zstd"), mode="r|") as files:
        files.extractall(tmp_path, filter="data")
    (folder,) = tmp_path.iterdir()
    query = f'DeltaLake.Table(Folder.Contents("{folder}/delta"))'
    if not (folder / "expected").exists():
        assert "Delta table" in refusal(pqflow, query)
        return
    parts = sorted((folder / "expected").glob("*.parquet"))
    expected = pa.concat_tables(
        pq.ParquetFile(part, coerce_int96_timestamp_unit="us").read() for part in parts
    )
    row = pa.struct(expected.schema)
    assert read(pqflow, f"Table.ColumnNames({query})") == expected.column_names
    assert sorted(repr(comparable(found, row)) for found in read(pqflow, query)) == sorted(
        repr(comparable(wanted, row)) for wanted in expected.to_pylist()
    )


def field(name: str, kind: Any, **metadata: Any) -> dict[str, Any]:
    mapping = {f"delta.columnMapping.{key}": value for key, value in metadata.items()}
    return {"name": name, "type": kind, "nullable": True, "metadata": mapping}


def make_table(
    folder: Path, fields: list[Any], rows: pa.Table, feature: str, settings: Any = None, **add: Any
) -> None:
    """A table of one file, in row groups of 5,000 rows."""
    protocol = {"minReaderVersion": 3, "minWriterVersion": 7}
    schema = json.dumps({"type": "struct", "fields": fields})
    actions = [
        {"protocol": {**protocol, "readerFeatures": [feature], "writerFeatures": [feature]}},
        {"metaData": {"id": "x", "schemaString": schema, "configuration": settings or {}}},
        {"add": {"path": "a%20b.parquet", "size": 1, **add}},
    ]
    write(folder / f"t/_delta_log/{0:020}.json", "\n".join(map(json.dumps, actions)))
    pq.write_table(rows, folder / "t/a b.parquet", row_group_size=5000)


def z85(data: bytes) -> str:
    digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"
    words = struct.iter_unpack(">I", data + bytes(-len(data) % 4))
    return "".join(digits[word // 85**power % 85] for (word,) in words for power in range(4, -1, -1))


@pytest.mark.parametrize("storage", ["i", "u", "p"])
@pytest.mark.parametrize("size", [1, 2**30], ids=["a piece per file", "a piece per row group"])
def test_deleted_rows_are_left_out(pqflow: Pqflow, tmp_path: Path, storage: str, size: int) -> None:
    deleted = [0, 4095, 4096, 4999, 5000, 11999]
    # One bucket that holds one array container, by the Roaring format's specification.
    bitmap = struct.pack("<IQIIIHHI6H", 1681511377, 1, 0, 12346, 1, 0, len(deleted) - 1, 16, *deleted)
    name = uuid.uuid4()
    file = tmp_path / f"t/ab/deletion_vector_{name}.bin"
    text = {"i": z85(bitmap), "u": "ab" + z85(name.bytes), "p": file.as_uri()}[storage]
    vector = {"storageType": storage, "pathOrInlineDv": text, "sizeInBytes": len(bitmap), "cardinality": 6}
    if storage != "i":
        vector["offset"] = 1
    rows = pa.table({"n": range(12000)})
    make_table(tmp_path, [field("n", "long")], rows, "deletionVectors", deletionVector=vector, size=size)
    file.parent.mkdir()
    file.write_bytes(struct.pack(f">BI{len(bitmap)}sI", 1, len(bitmap), bitmap, zlib.crc32(bitmap)))

    assert read(pqflow, f"{TABLE}[n]") == [n for n in range(12000) if n not in deleted]
    assert read(pqflow, f"Table.RowCount({TABLE})") == 11994
    if storage != "i":
        file.write_bytes(file.read_bytes()[:-6] + bytes(6))
        assert "checksum" in refusal(pqflow)
        file.unlink()
        assert file.name in refusal(pqflow)


def test_narrow_types_are_widened_and_missing_columns_are_null(pqflow: Pqflow, tmp_path: Path) -> None:
    day = date(2026, 1, 2)
    rows = pa.table({"N": pa.array([7], pa.int8()), "at": [day], "s": [{"days": [day], "gone": 1}]})
    days = {"type": "array", "elementType": "timestamp_ntz", "containsNull": True}
    nested = {"type": "struct", "fields": [field("new", "string"), field("days", days)]}
    fields = [field("n", "decimal(12,2)"), field("at", "timestamp_ntz"), field("s", nested)]
    make_table(tmp_path, [*fields, field("later", "long"), field("v", "void")], rows, "typeWidening")
    moment = "#datetime(2026, 1, 2, 0, 0, 0)"
    expected = f"[n = 7, at = {moment}, s = [new = null, days = {{{moment}}}], later = null, v = null]"
    assert read(pqflow, f"{TABLE}{{0}} = {expected}") is True

    make_table(tmp_path, [field("at", "long")], rows, "typeWidening")
    assert "declares 'at' as long" in refusal(pqflow)


def test_columns_are_found_by_id(pqflow: Pqflow, tmp_path: Path) -> None:
    ids = pa.schema(
        pa.field(name, pa.int64(), metadata={"PARQUET:field_id": name[1]}) for name in ("c1", "c2")
    )
    fields = [field("a", "long", id=2, physicalName="c1"), field("b", "long", id=1, physicalName="c2")]
    rows = {"c1": [10], "c2": [20]}
    for mode, row in (("id", {"a": 20, "b": 10}), ("name", {"a": 10, "b": 20})):
        make_table(tmp_path, fields, pa.table(rows, ids), "columnMapping", {"delta.columnMapping.mode": mode})
        assert read(pqflow) == [row]
    make_table(tmp_path, fields, pa.table(rows), "columnMapping", {"delta.columnMapping.mode": "id"})
    assert "no field ids" in refusal(pqflow)


def test_partition_values_of_each_type(pqflow: Pqflow, tmp_path: Path) -> None:
    values = {
        "text": "a/b =%é",
        "flag": True,
        "long": -(2**62) - 1,
        "real": -1.5e-7,
        "money": Decimal("12.50"),
        "day": date(1969, 7, 20),
        "at": datetime(2026, 1, 2, 3, 4, 5, 678901, UTC),
    }
    rows = pa.table({"n": [1, 2], **{name: [value, None] for name, value in values.items()}})
    write_deltalake(tmp_path / "t", rows, partition_by=list(values))
    row = pa.struct(rows.schema)
    found = read(pqflow, f'Table.Sort({TABLE}, "n")')
    assert [comparable(cells, row) for cells in found] == [
        comparable(cells, row) for cells in rows.to_pylist()
    ]


def test_versions_and_the_log(pqflow: Pqflow, tmp_path: Path) -> None:
    for n in range(4):
        write_deltalake(tmp_path / "t", pa.table({"n": [n]}), mode="append")
        if n == 2:
            DeltaTable(tmp_path / "t").create_checkpoint()

    def at(version: int) -> str:
        return f'DeltaLake.Table(Folder.Files("t"), [Version = {version}])[n]'

    assert [read(pqflow, at(version)) for version in (0, 2, 3)] == [[0], [0, 1, 2], [0, 1, 2, 3]]
    for table in (TABLE, 'Folder.Contents("t")'):
        adds = f'Table.SelectRows(DeltaLake.Metadata({table}), each [Action] = "add" and [Details][size] > 0)'
        assert read(pqflow, f"{adds}[Version]") == [0, 1, 2, 3]
    (tmp_path / f"t/_delta_log/{0:020}.json").unlink()
    for version in (-1, 1, 4):
        assert f"does not hold version {version}" in refusal(pqflow, at(version))


def test_what_cannot_be_read_is_refused_by_name(pqflow: Pqflow, tmp_path: Path) -> None:
    rows, fields = pa.table({"n": [1]}), [field("n", "long")]
    make_table(tmp_path, fields, rows, "catalogManaged")
    assert "catalogManaged" in refusal(pqflow)
    make_table(tmp_path, [field("n", "interval")], rows, "timestampNtz")
    assert "interval" in refusal(pqflow)
    make_table(tmp_path, fields, rows, "timestampNtz", path="s3://bucket/a.parquet")
    assert "outside its folder" in refusal(pqflow)
    make_table(tmp_path, fields, rows, "timestampNtz", path="gone.parquet")
    assert "vacuum" in refusal(pqflow)
    for size in (6.7e78, 2**64 - 1):
        make_table(tmp_path, fields, rows, "timestampNtz", size=size)
        assert "where a whole number belongs" in refusal(pqflow)
    assert "not a Delta table" in refusal(pqflow, 'DeltaLake.Table(Folder.Contents("."))')
    assert "listing" in refusal(pqflow, 'DeltaLake.Table(#table({"a"}, {}))')
    assert "Timestamp" in refusal(pqflow, 'DeltaLake.Table(Folder.Contents("t"), [Timestamp = 1])')
    write_deltalake(tmp_path / "u", rows)
    assert "more than one" in refusal(pqflow, 'DeltaLake.Table(Folder.Files("."))')
