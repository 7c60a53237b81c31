"""The limits of docs/limits.md, under a cap on memory and processor time.

Two are left out, since reaching them takes gigabytes: shared texts, and one Parquet value.
"""

import gzip
import os
import resource
import socket
import subprocess
import zipfile

import pytest
from containers import zipped
from dataflows import lakehouse, sent_to, table_in, write
from deltalake import DeltaTable
from workbooks import parts, save

MEGABYTE = 1 << 20
FILE = 'File.Contents("f")'
ENDLESS = "List.Count(List.Generate(() => 0, each true, each _ + 1))"


@pytest.fixture
def refusal(program, tmp_path, sanitized):
    """The message of a command that must fail within the caps. pqflow is told of `told` megabytes."""

    def run(*arguments, megabytes=600, told=None):
        def cap():
            resource.setrlimit(resource.RLIMIT_CPU, (300, 300) if sanitized else (30, 30))
            if told:
                resource.setrlimit(resource.RLIMIT_RSS, (told * MEGABYTE, told * MEGABYTE))

        pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen([program, *arguments], cwd=tmp_path, preexec_fn=cap, **pipes) as process:
            message = process.stderr.read()
            _, status, usage = os.wait4(process.pid, 0)
        assert os.waitstatus_to_exitcode(status) == 1, message
        # A child's peak starts at the size of the process that forked it.
        own = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        assert sanitized or usage.ru_maxrss <= max(megabytes * 1024, own)
        return message

    return run


def sparse(path, megabytes):
    with path.open("wb") as file:
        file.truncate(megabytes * MEGABYTE)


def bomb(path):
    path.write_bytes(gzip.compress(bytes(64 * MEGABYTE), 1) * 20)


def sheet_bomb(path):
    save(path, {name: text for name, text in parts("").items() if name != "xl/sheet.xml"})
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as package:
        package.writestr("xl/sheet.xml", " " * (80 * MEGABYTE))


def deep_log(path):
    write(path / f"_delta_log/{0:020}.json", '{"add":' + "[" * 100_000)


# What to put in the file f, the M that reads it, and what the message says.
SOURCES = {
    "JSON nesting": ("[" * 100_000 + "]" * 100_000, f"Json.Document({FILE})", "1000"),
    "JSON size": (lambda path: sparse(path, 4000), f"Json.Document({FILE})", "4 GB"),
    "XML nesting": ("<a>" * 500_000 + "</a>" * 500_000, f"Xml.Document({FILE})", "nested"),
    "XML nesting in tables": ("<a>" * 500_000 + "</a>" * 500_000, f"Xml.Tables({FILE})", "nested"),
    "XML size": (lambda path: sparse(path, 1100), f"Xml.Tables({FILE})", "1 GB"),
    "HTML size": (lambda path: sparse(path, 300), f"Web.Page({FILE})", "256 MB"),
    "HTML cells": (
        "<table>" + '<tr><td colspan="1000" rowspan="60000">' * 30_000,
        f"Web.Page({FILE}){{0}}[Data]",
        "cells",
    ),
    "CSV row": (lambda path: sparse(path, 1000), f"Csv.Document({FILE})", "256 MB"),
    "line": (lambda path: sparse(path, 1000), f"Lines.FromBinary({FILE})", "256 MB"),
    "CSV columns": ("," * 100_000, f"Csv.Document({FILE})", "100000 columns"),
    "decompressed size": (bomb, f"Binary.Buffer(Binary.Decompress({FILE}, Compression.GZip))", "1 GB"),
    "workbook part": (sheet_bomb, f"Excel.Workbook({FILE}){{0}}[Data]", "500"),
    "Delta log nesting": (deep_log, 'DeltaLake.Table(Folder.Contents("f"))', "nested"),
}

EXPRESSIONS = {
    "M nesting": ("(" * 100_000 + "1" + ")" * 100_000, "5000"),
    "a chain of operators": ("1" + " + 1" * 1_000_000, "5000"),
    "recursion": ("let f = (n) => 1 + @f(n + 1) in f(0)", "stack overflow"),
    "lazy values": ("let f = (n) => [x = @f(n + 1)[x]] in f(0)[x]", "stack overflow"),
    "a value in itself": ("let a = {@a} in Json.FromValue(a)", "nested too deeply"),
    "columns": ("#table(2000000, {})", "1,000,000"),
    "text length": ('Text.Repeat("ab", 2000000000)', "2 GB"),
    "definition size": ("1" + " " * (65 * MEGABYTE), "64 MB"),
}


@pytest.mark.parametrize("limit", SOURCES)
def test_a_source_past_a_limit(refusal, tmp_path, limit):
    content, query, expected = SOURCES[limit]
    content(tmp_path / "f") if callable(content) else write(tmp_path / "f", content)
    large = limit in ("CSV row", "line", "decompressed size")
    assert expected in refusal(
        "eval", "-e", f"try Json.FromValue({query}) otherwise 0", megabytes=2200 if large else 600
    )


@pytest.mark.parametrize("limit", EXPRESSIONS)
def test_m_past_a_limit(refusal, tmp_path, sanitized, limit):
    text, expected = EXPRESSIONS[limit]
    message = refusal("eval", write(tmp_path / "x.pq", text))
    assert expected in message or (sanitized and "stack overflow" in message)


def test_a_container_past_a_limit(refusal, tmp_path):
    (tmp_path / "x.pqt").write_bytes(zipped({"MashupDocument.pq": " " * (200 * MEGABYTE)}))
    assert "the limit" in refusal("run", "x.pqt")
    write(tmp_path / "S.SemanticModel/definition/model.tmdl", "".join("\t" * n + "a b\n" for n in range(100)))
    assert "nested too deeply" in refusal("run", "S.SemanticModel")


def test_settings_and_links_past_a_limit(refusal, tmp_path):
    (tmp_path / "in/real").mkdir(parents=True)
    for index in range(65):
        (tmp_path / f"in/{index}").symlink_to("real")
    assert "64 paths" in refusal("eval", "-e", 'Folder.Files("in")')
    for text, expected in (("#" * 2 * MEGABYTE, "1 MB"), ("a = " + "[" * 20 + "]" * 20, "deep")):
        write(tmp_path / "pqflow.toml", text)
        assert expected in refusal("eval", write(tmp_path / "x.pq", "1"))


@pytest.mark.parametrize(
    "endless",
    [
        ENDLESS,
        f"try {ENDLESS} otherwise 0",
        "List.Sum({1..2000000000}) + List.Sum({1..1999999999}) + List.Sum({1..1999999998})",
        "Function.InvokeAfter(() => 1, #duration(1, 0, 0, 0))",
    ],
)
def test_the_timeout_leaves_the_table(refusal, pqflow, tmp_path, endless):
    pqflow("run", "-e", '#table({"n"}, {{1}})', "--to", "t", "--timeout", 200)
    message = refusal("run", "-e", f'#table({{"n"}}, {{{{{endless}}}}})', "--to", "t", "--timeout", "0.3")
    assert "limit of 0.3 s." in message and "still at version 0" in message
    assert DeltaTable(tmp_path / "t").version() == 0


def test_the_timeout_as_a_setting_and_for_a_silent_server(refusal, tmp_path):
    write(tmp_path / "pqflow.toml", "timeout = 1")
    assert "limit of 1 s." in refusal("eval", write(tmp_path / "x.pq", ENDLESS))
    with socket.create_server(("127.0.0.1", 0)) as silent:
        host = f"127.0.0.1:{silent.getsockname()[1]}"
        query = f'Text.FromBinary(Web.Contents("http://{host}"))'
        assert "--timeout" in refusal("eval", "-e", query, "--allow-host", host, "--timeout", "0.3")


@pytest.mark.parametrize(
    "greedy",
    [
        'List.Buffer(List.Generate(() => 0, each true, each _ + 1, each Text.Repeat("x", 1000) & Text.From(_)))',
        "List.Buffer({1..2000000000})",
        'List.Sort(List.Transform({1..2000000000}, each Text.Repeat("x", 1000)))',
        'Text.Repeat("x", 2000000000)',
    ],
)
def test_running_out_of_memory_is_a_message(refusal, sanitized, greedy):
    if sanitized and "Sort" in greedy:
        pytest.skip("a sanitizer ends the process where one allocation fails")
    message = refusal("eval", "-e", f"try {greedy} otherwise 0", told=400, megabytes=600)
    assert "ran out of memory" in message


@pytest.mark.parametrize("name", ["..", "../../../out", "ROOT/out", "a/../../../../out", "..\\..\\out"])
def test_a_name_leads_no_write_outside_the_workspace(pqflow, tmp_path, name):
    name = name.replace("ROOT", str(tmp_path))
    one = '#table({"a"}, {{1}})'
    workspace = tmp_path / "deep/er/workspace"
    files = lakehouse() + '{[Id = "Files"]}[Data]'
    as_file = '[Kind = "Automatic", TypeSettings = [Kind = "File"]]'
    definitions = [
        sent_to(table_in(lakehouse(), name), one),
        sent_to(table_in(lakehouse(name), "t"), one),
        sent_to(f'{files}{{[Name = "{name}"]}}?[Content]?', one, as_file),
        f'shared #"{name}" = {one};',
    ]
    for members in definitions:
        flow = write(tmp_path / "x.pq", "section S;\n" + members)
        report = pqflow("run", flow, "--workspace", workspace, status=None)
        assert report.returncode in (0, 1)
    partitioned = f'#table({{"{name}", "a"}}, {{{{"{name}", 1}}}})'
    pqflow("run", "-e", partitioned, "--workspace", workspace, "--partition-by", name)
    assert [path for path in tmp_path.rglob("*") if path.is_file() and workspace not in path.parents] == [
        flow
    ]
