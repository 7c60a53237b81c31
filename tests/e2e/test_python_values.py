"""Values and tables into `pqflow.evaluate` and out of it, with Arrow's own library as the judge."""

import datetime as dt
import gc
import math
from decimal import Decimal
from pathlib import Path

import duckdb
import numpy
import pandas
import polars
import pyarrow as pa
import pytest
from dataflows import combine, write
from package import pqflow

ZONE = dt.timezone(dt.timedelta(hours=-3, minutes=-30))
VALUES = [
    ("null", None),
    ("true", True),
    ("7", 7),
    ("-0.25", -0.25),
    ("1e300", 1e300),
    ("-#infinity", -math.inf),
    ('Int64.From("9007199254740993")', 9007199254740993),
    ('Decimal.From("-0.1234567890123456789")', Decimal("-0.1234567890123456789")),
    ('"Modřín #(0000)#(0001F333)#(D800)"', "Modřín \0🌳\ud800"),
    ("#binary({0, 255})", b"\0\xff"),
    ("#date(1, 1, 1)", dt.date.min),
    ("#time(23, 59, 1.5)", dt.time(23, 59, 1, 500000)),
    ("#datetime(9999, 12, 31, 1, 2, 3)", dt.datetime(9999, 12, 31, 1, 2, 3)),
    ("#datetimezone(2026, 1, 31, 1, 2, 3, -3, -30)", dt.datetime(2026, 1, 31, 1, 2, 3, tzinfo=ZONE)),
    ("-#duration(1, 2, 0, 0.25)", -dt.timedelta(days=1, hours=2, seconds=0.25)),
    ('{1, {}, [a = "x", #"b c" = {null}]}', [1, [], {"a": "x", "b c": [None]}]),
]


def arrow(m, inputs=None, **options):
    table = pa.table(pqflow.evaluate(m, inputs, **options))
    table.validate(full=True)
    return table


@pytest.mark.parametrize(("m", "value"), VALUES, ids=[m for m, _ in VALUES])
def test_a_value_goes_out_and_in(m, value):
    assert repr(pqflow.evaluate(m)) == repr(value)
    assert pqflow.evaluate(f"Given = ({m})", {"Given": value}) is True


def test_other_values():
    inputs = {"a": numpy.arange(3), "b": numpy.float32(0.5), "c": polars.Series([4, 5]), "d": (2**70,)}
    assert pqflow.evaluate("{a, b, c, d}", inputs) == [[0, 1, 2], 0.5, [4, 5], [2**70]]
    assert pqflow.evaluate("type nullable text") == "type nullable text"
    assert pqflow.evaluate('[T = #table({"a"}, {{1}})]')["T"].to_pylist() == [{"a": 1}]


CYCLE = []
CYCLE.append(CYCLE)


@pytest.mark.parametrize(
    "value",
    [
        object(),
        {1: 2},
        CYCLE,
        10**40,
        dt.timedelta.max,
        [pa.table({"a": [1]})],
        numpy.datetime64(1, "ns"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_an_input_that_m_cannot_hold_is_named(value):
    with pytest.raises(pqflow.UsageError, match="The input 'Odd'"):
        pqflow.evaluate("1", {"Odd": value})


@pytest.mark.parametrize(
    ("m", "words"),
    [
        ('{1, error "boom"}', "boom"),
        ('[a = [b = #table({"c"}, {{error "boom"}})]]', "boom"),
        ('#table({"a"}, {{{[b = error "boom"]}}})', "boom"),
        ("#table(type table [a = Int64.Type], {{1.5}})", "without loss"),
        ('#table({"a"}, {{1}, {{2}}})', "cannot store"),
        ("each _", "function"),
        ("let a = {@a} in a", "nested"),
        ('let a = [b = @a] in #table({"a"}, {{a}})', "nested"),
    ],
)
def test_what_cannot_leave_m_is_an_error(m, words):
    with pytest.raises(pqflow.Error, match=words):
        pqflow.evaluate(m)


def test_accepted_errors_become_null_with_a_warning():
    m = '#table({"a", "b"}, {{1, {1, error "x"}}, {error "x", error "x"}})'
    with pytest.warns(pqflow.LossWarning, match="Cases: 3"):
        assert arrow(m, accept="error-cells").to_pydict() == {"a": [1, None], "b": [[1, None], None]}


@pytest.mark.parametrize(
    ("rule", "content"),
    [
        ("error-cells", b"n\nx\n"),
        ("wrong-culture", b'n\n"4,5"\n'),
        ("unmatched-file", b"other\n1\n"),
        ("dropped-data", b'n,t\n1,"open\n'),
        ("wrong-encoding", b"n,t\n1,\xe9t\xe9\n"),
    ],
)
@pytest.mark.parametrize("form", ["{}", "Table.ToRows({})", '#table({{"all"}}, {{{{{}}}}})'])
def test_the_stop_rules_guard_the_way_out(tmp_path, rule, content, form):
    write(tmp_path / "a.csv", "n,t\n1,a\n")
    (tmp_path / "b.csv").write_bytes(content)
    m = form.format(combine(f'Folder.Files("{tmp_path}")', '"n", "t"'))
    with pytest.raises(pqflow.Error, match=f"--accept {rule}") as raised:
        pqflow.evaluate(m)
    assert raised.value.file == str(tmp_path / "b.csv")
    with pytest.warns(pqflow.LossWarning, match=rule):
        assert len(pqflow.evaluate(m, accept=[rule])) >= 1


TEXTS = ["", "twelve bytes", "thirteen byte", "ř", "🌳" * 100_000]
COLUMNS = [
    (pa.bool_(), [True, False]),
    (pa.int8(), [-128, 127]),
    (pa.int16(), [-(2**15)]),
    (pa.int32(), [2**31 - 1]),
    (pa.int64(), [-(2**63), 2**53 + 1]),
    (pa.float32(), [0.5]),
    (pa.float64(), [0.1, math.inf]),
    (pa.decimal128(20, 3), [Decimal("-12345678901234567.891"), Decimal("0.001")]),
    (pa.string_view(), TEXTS),
    (pa.binary_view(), [b"", b"\xed\xa0\x80", bytes(range(256))]),
    (pa.date32(), [dt.date.min, dt.date.max]),
    (pa.time64("us"), [dt.time.max]),
    (pa.timestamp("us"), [dt.datetime.min, dt.datetime.max]),
    (pa.timestamp("us", "UTC"), [dt.datetime(1969, 1, 1, tzinfo=ZONE)]),
    (pa.duration("us"), [-dt.timedelta(1, 2, 3)]),
    (pa.large_list(pa.large_list(pa.int64())), [[], [[1, None], None, []]]),
    (pa.struct({"a": pa.string_view(), "b": pa.large_list(pa.date32())}), [{"a": "x", "b": [dt.date.max]}]),
]


@pytest.mark.parametrize(("kind", "cells"), COLUMNS, ids=[str(kind) for kind, _ in COLUMNS])
def test_a_column_comes_back_as_it_went(kind, cells):
    given = pa.table({"c": pa.chunked_array([[None] * 9 + cells, [], cells * 5 + [None]], kind)}).slice(3)
    assert arrow("T", {"T": given}).equals(given)
    assert polars.DataFrame(pqflow.evaluate("T", {"T": given})).equals(polars.DataFrame(given))
    assert arrow("Table.Sort(Table.FirstN(T, 0), {})", {"T": given}).num_rows == 0


@pytest.mark.parametrize(
    ("given", "kind"),
    [
        (pa.array([255, None], pa.uint8()), pa.int16()),
        (pa.array(TEXTS, pa.string()), pa.string_view()),
        (pa.array(TEXTS, pa.large_string()), pa.string_view()),
        (pa.array(["a", None, "b", "a"]).dictionary_encode(), pa.string_view()),
        (
            pa.array([dt.datetime(2026, 1, 1, 12, tzinfo=ZONE)], pa.timestamp("ns", "Asia/Tokyo")),
            pa.timestamp("us", "UTC"),
        ),
        (pa.nulls(2), pa.string_view()),
    ],
)
def test_other_arrow_types_keep_their_values(given, kind):
    column = arrow("T", {"T": pa.table({"c": given})})["c"]
    assert (column.type, column.to_pylist()) == (kind, given.to_pylist())


def test_an_unknown_arrow_type_or_a_broken_stream_is_named():
    with pytest.raises(pqflow.Error, match="interval.*column 'c' of the input 'T'"):
        pqflow.evaluate("T", {"T": pa.table({"c": pa.array([(1, 2, 3)], pa.month_day_nano_interval())})})

    def batches():
        yield pa.record_batch({"c": [1]})
        raise OSError("the disk is gone")

    with pytest.raises(pqflow.Error, match="(?s)input 'T'.*the disk is gone"):
        pqflow.evaluate(
            "T", {"T": pa.RecordBatchReader.from_batches(pa.schema({"c": pa.int64()}), batches())}
        )


@pytest.mark.parametrize("options", [{"threads": 1}, {"threads": 4}])
def test_many_rows_keep_their_order_and_late_values_widen_a_type(options):
    count = 300_000
    given = polars.select(n=polars.int_range(count)).with_columns(t=polars.format("the text {}", "n"))
    m = f"""Table.AddColumn(Table.AddColumn(Table.AddColumn(T,
        "late", each if [n] > {count - 3} then true else null),
        "mixed", each if [n] < {count - 1} then [n] else "last"),
        "few", each Text.Repeat("ř", Number.Mod([n], 3) * 5))"""
    n = polars.col("n")
    expected = given.with_columns(
        late=polars.when(n > count - 3).then(True),
        mixed=polars.when(n < count - 1).then(n.cast(str)).otherwise(polars.lit("last")),
        few=(n % 3).replace_strict({0: "", 1: "ř" * 5, 2: "ř" * 10}),
    )
    assert polars.DataFrame(arrow(m, {"T": given}, **options)).equals(expected)


def test_nested_tables_and_uneven_records():
    m = """Table.AddColumn(Table.Group(#table({"k", "v"}, {{1, "a"}, {2, "#(D800)"}, {1, "c"}}), "k", {"rows", each _}),
        "r", each if [k] = 1 then [a = 1] else [b = "x"])"""
    assert arrow(m).to_pylist() == [
        {"k": 1, "rows": [{"k": 1, "v": "a"}, {"k": 1, "v": "c"}], "r": {"a": 1, "b": None}},
        {"k": 2, "rows": [{"k": 2, "v": "\ufffd"}], "r": {"a": None, "b": "x"}},
    ]
    assert arrow("#table(0, {{}, {}})").shape == (2, 0)


def test_each_library_gives_and_takes_tables():
    cells = {"city": ["Oslo", "Brno"], "rain": [763, 512]}
    wet = "Table.SelectRows(T, each [rain] > 600)"
    relation = duckdb.connect().sql("select * from (values ('Oslo', 763), ('Brno', 512)) t(city, rain)")
    for given in (pa.table(cells), polars.DataFrame(cells), pandas.DataFrame(cells), relation):
        result = pqflow.evaluate(wet, {"T": given})
        assert (len(result), result.column_names) == (1, ["city", "rain"])
        assert polars.DataFrame(result).rows() == [("Oslo", 763)]
        assert pandas.DataFrame.from_arrow(result).values.tolist() == [["Oslo", 763]]
        assert duckdb.sql("select * from result").fetchall() == [("Oslo", 763)]
        assert pqflow.evaluate("T{0}[city]", {"T": result}) == "Oslo"


def test_unchanged_columns_share_the_inputs_memory_until_their_last_user_goes():
    gc.collect()
    before = pa.total_allocated_bytes()
    given = pa.table({"n": range(10_000), "t": pa.array(["a long enough text"] * 10_000, pa.string_view())})
    result = arrow('Table.AddColumn(T, "u", each Text.Start([t], 13))', {"T": given, "Unused": given})
    assert {chunk.buffers()[1].address for chunk in result["n"].chunks} == {
        given["n"].chunk(0).buffers()[1].address
    }
    del given
    assert result.to_pylist()[-1] == {"n": 9999, "t": "a long enough text", "u": "a long enough"}
    del result
    assert pa.total_allocated_bytes() == before


N, T = polars.col("n"), polars.col("t")


@pytest.mark.parametrize(
    ("m", "change"),
    [
        ("Table.SelectRows(T, each [n] <> 5000)", lambda frame: frame.filter(N != 5000)),
        ("Table.Range(T, 4096, 9000)", lambda frame: frame.slice(4096, 9000)),
        ("Table.ReverseRows(T)", lambda frame: frame.reverse()),
        ("T & T", lambda frame: polars.concat([frame, frame])),
        (
            'Table.TransformColumns(T, {"t", Text.Trim})',
            lambda frame: frame.with_columns(T.str.strip_chars()),
        ),
        ('Table.FillDown(T, {"t"})', lambda frame: frame.with_columns(T.forward_fill())),
        (
            'Table.ReplaceValue(T, 7, null, Replacer.ReplaceValue, {"n"})',
            lambda frame: frame.with_columns(N.replace(7, None)),
        ),
        ('Table.TransformColumnTypes(T, {"n", Int32.Type})', lambda frame: frame.cast({"n": polars.Int32})),
    ],
)
def test_changed_columns_are_not_taken_for_the_input(m, change):
    texts = polars.when(N % 3000 > 0).then(polars.format(" ř{}", N**3))
    given = polars.select(n=polars.int_range(20_000)).with_columns(t=texts).slice(5)
    result, expected = polars.DataFrame(arrow(m, {"T": given})), change(given)
    assert result.equals(expected) and result.schema == expected.schema


def test_an_input_replaces_a_query_of_a_section(tmp_path: Path):
    path = write(
        tmp_path / "job.pq", 'section S; Source = error "unused"; shared Total = List.Sum(Source[n]);'
    )
    assert pqflow.evaluate(path, {"Source": pa.table({"n": [1, 2]})}, query="Total") == 3
    with pytest.raises(pqflow.UsageError, match="Did you mean 'Source'"):
        pqflow.evaluate(path, {"Sourse": 1}, query="Total")
