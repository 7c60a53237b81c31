"""Parquet.Document, on files that pyarrow, Polars and DuckDB wrote."""

from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import Pqflow
from dataflows import column_types, rows, write

READ = 'Parquet.Document(File.Contents("in.parquet"))'


def assert_same(pqflow: Pqflow, expression: str, expected: str) -> None:
    printed = [pqflow("eval", "-e", each, "--format", "m").stdout for each in (expression, expected)]
    assert printed[0] == printed[1]


@pytest.mark.parametrize(
    ("arrow_type", "value", "expected", "type_name"),
    [
        (pa.bool_(), True, "true", "Logical.Type"),
        (pa.int8(), -128, "-128", "Int8.Type"),
        (pa.uint32(), 2**32 - 1, "4294967295", "Int64.Type"),
        (pa.int64(), 2**53 + 1, 'Int64.From("9007199254740993")', "Int64.Type"),
        (pa.uint64(), 2**64 - 1, 'Decimal.From("18446744073709551615")', "Decimal.Type"),
        (pa.float32(), 1.5, "1.5", "Single.Type"),
        (pa.float64(), 0.1, "0.1", "Number.Type"),
        (pa.decimal128(5, 2), Decimal("-1.25"), "-1.25", "Decimal.Type"),
        (
            pa.decimal128(38, 18),
            Decimal("-12345678901234567890.5"),
            'Decimal.From("-12345678901234567890.5")',
            "Decimal.Type",
        ),
        (pa.decimal256(60, 0), Decimal(10) ** 50, "1e50", "Decimal.Type"),
        (pa.string(), "Žatec", '"Žatec"', "Text.Type"),
        (pa.large_string(), "", '""', "Text.Type"),
        (pa.dictionary(pa.int32(), pa.string()), "a", '"a"', "Text.Type"),
        (pa.binary(2), b"\0\xff", "#binary({0, 255})", "Binary.Type"),
        (pa.date32(), date(1, 1, 1), "#date(1, 1, 1)", "Date.Type"),
        (
            pa.timestamp("ns"),
            datetime(1969, 12, 31, 23, 59, 59, 500000),
            "#datetime(1969, 12, 31, 23, 59, 59.5)",
            "DateTime.Type",
        ),
        (
            pa.timestamp("ms", "Asia/Tokyo"),
            datetime(2026, 1, 2, 3, tzinfo=UTC),
            "#datetime(2026, 1, 2, 3, 0, 0)",
            "DateTime.Type",
        ),
        (pa.time32("ms"), time(9, 5), "#time(9, 5, 0)", "Time.Type"),
        (pa.time64("us"), time(23, 59, 59), "#time(23, 59, 59)", "Time.Type"),
        (pa.duration("s"), timedelta(days=-1), "#duration(-1, 0, 0, 0)", "Duration.Type"),
        (pa.list_(pa.list_(pa.int32())), [[1, None], [], None], "{{1, null}, {}, null}", "List.Type"),
        (pa.struct([("b", pa.list_(pa.string()))]), {"b": ["x"]}, '[b = {"x"}]', "Record.Type"),
        (pa.map_(pa.string(), pa.int32()), [("k", 1)], "[k = 1]", "Record.Type"),
        (pa.map_(pa.int32(), pa.string()), [(1, "v")], '{[key = 1, value = "v"]}', "List.Type"),
        (pa.null(), None, "null", "Any.Type"),
    ],
    ids=lambda each: str(each) if isinstance(each, pa.DataType) else "",
)
def test_types(
    pqflow: Pqflow, tmp_path: Path, arrow_type: Any, value: Any, expected: str, type_name: str
) -> None:
    pq.write_table(pa.table({"a": pa.array([value, None, value], arrow_type)}), tmp_path / "in.parquet")
    assert_same(
        pqflow,
        f"{{{READ}[a], Table.Schema({READ}){{0}}[TypeName]}}",
        f'{{{{{expected}, null, {expected}}}, "{type_name}"}}',
    )


def test_spark_timestamps_outside_the_range_of_nanoseconds(pqflow: Pqflow, tmp_path: Path) -> None:
    table = pa.table({"a": [datetime(9999, 12, 31)]})
    pq.write_table(table, tmp_path / "in.parquet", use_deprecated_int96_timestamps=True, store_schema=False)
    assert_same(pqflow, f"{READ}[a]", "{#datetime(9999, 12, 31, 0, 0, 0)}")


def test_what_m_cannot_hold_is_an_error_in_its_cell(pqflow: Pqflow, tmp_path: Path) -> None:
    days = pa.array([0, 3_000_000], pa.int32()).view(pa.date32())
    texts = pa.array([b"\xff", b"ok"]).view(pa.string())
    pq.write_table(pa.table({"a": days, "b": texts}), tmp_path / "in.parquet")
    assert_same(
        pqflow,
        f'Table.ToRows(Table.ReplaceErrorValues({READ}, {{{{"a", 0}}, {{"b", 0}}}}))',
        '{{#date(1970, 1, 1), 0}, {0, "ok"}}',
    )


def test_row_groups_are_pieces_and_keep_their_order(pqflow: Pqflow, tmp_path: Path) -> None:
    source = pa.table({"n": range(20_000), "d": pa.array([Decimal("1.5")] * 20_000, pa.decimal128(9, 3))})
    pq.write_table(source, tmp_path / "in.parquet", row_group_size=4_500, compression="zstd")
    report = pqflow(
        "run", write(tmp_path / "q.pq", READ), "--to", "out", "--threads", 4, "--fast-copy", "off"
    ).stdout
    assert "PartitionedCompute" in report
    assert rows(tmp_path / "out") == source.to_pylist()
    assert column_types(tmp_path / "out") == {"n": "long", "d": "decimal(9,3)"}
    assert_same(pqflow, f"Table.RowCount({READ})", "20000")


def test_a_column_that_is_not_used_is_not_read(pqflow: Pqflow, tmp_path: Path) -> None:
    path = tmp_path / "in.parquet"
    pq.write_table(pa.table({"bad": [{"x": 1, "y": 2}], "good": [7]}), path)
    path.write_bytes(b"PAR1" + b"\xff" * 8 + path.read_bytes()[12:])
    assert_same(pqflow, f"{READ}[good]", "{7}")
    message = pqflow("eval", "-e", f"{READ}[bad]", status=1).stderr
    assert "DataFormat.Error" in message and "in.parquet" in message


def test_combines_the_files_of_different_writers_by_name(pqflow: Pqflow, tmp_path: Path) -> None:
    folder = tmp_path / "in"
    folder.mkdir()
    pl.DataFrame({"n": [2**40], "s": ["polars"]}).write_parquet(folder / "a.parquet")
    duckdb.sql("SELECT 'duckdb' AS s, 1::SMALLINT AS n").write_parquet(str(folder / "b.parquet"))
    query = """let Read = Table.AddColumn(Folder.Files("in"), "Rows", each Parquet.Document([Content]))
        in Table.ExpandTableColumn(Read[[Rows]], "Rows", {"n", "s"})"""
    pqflow("run", write(tmp_path / "q.pq", query), "--to", "out")
    assert rows(tmp_path / "out") == [{"n": 2**40, "s": "polars"}, {"n": 1, "s": "duckdb"}]
    assert column_types(tmp_path / "out") == {"n": "long", "s": "string"}


def test_a_decimal_never_loses_whole_digits(pqflow: Pqflow, tmp_path: Path) -> None:
    ids = pa.array([Decimal(10**30 + 1), Decimal(10**30 + 2)], pa.decimal128(38, 0))
    pq.write_table(pa.table({"id": ids}), tmp_path / "in.parquet")
    done = pqflow("run", "-e", f"Table.Distinct({READ})", "--to", "out", status=1)
    assert "more whole digits" in done.stderr
