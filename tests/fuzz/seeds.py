"""First inputs for each target of targets.cc, made from the project's own tests."""

import base64
import json
import re
import struct
import sys
import tempfile
import zlib
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.path.append(str(TESTS / "e2e"))

import containers  # noqa: E402
import test_combine  # noqa: E402
import test_delta_reading  # noqa: E402
import workbooks  # noqa: E402


def cases(pattern):
    for path in sorted(TESTS.glob(pattern)):
        yield from re.findall(r"^===.*\n((?:(?!---).*\n)+)", path.read_text(encoding="utf-8"), re.MULTILINE)


def language():
    yield from cases("syntax/*.pqtest")
    yield from cases("language/*.pqtest")
    yield (TESTS.parent / "examples/Bikes.Dataflow/mashup.pq").read_bytes()


def csv():
    contents = [*test_combine.ODD.values(), *(case[0] for case in test_combine.UNCLEAR.values())]
    for index, content in enumerate(contents):
        yield bytes([index, index // 2, index]) + (
            content if isinstance(content, bytes) else content.encode()
        )


def formats():
    cultures = ["en-US", "de-DE", "fr-FR", "ja-JP", "ar-SA", "th-TH", "hi-IN", "cs-CZ", ""]
    for case in [*cases("library/temporal/*.pqtest"), *cases("library/number/*text.pqtest")]:
        for index, text in enumerate(re.findall(r'"([^"]*)"', case)):
            yield f"{cultures[index % len(cultures)]}\0{text}\0{text}"


def tmdl():
    with tempfile.TemporaryDirectory() as folder:
        containers.project(Path(folder))
        yield from (path.read_bytes() for path in Path(folder).rglob("*.tmdl"))


def mashup():
    binary = containers.data_mashup(containers.QUERIES)
    yield binary
    yield f"<DataMashup>{base64.b64encode(binary).decode()}</DataMashup>"


def worksheet():
    rows = (
        '<row r="1"><c r="A1" t="s"><v>0</v></c><c t="inlineStr"><is><r><t>a_x000D_</t></r></is></c></row>'
        '<row><c s="1"><v>45292.5</v></c><c t="b"><v>1</v></c><c t="e"><f>1/0</f><v>#N/A</v></c></row>'
        '<row r="5"><c r="C5" s="2" t="d"><v>2026-01-02T03:04:05</v></c><c t="str"><v>x</v></c></row>'
    )
    strings = '<si><t>東京</t><rPh sb="0" eb="2"><t>x</t></rPh></si>'
    for dimension, settings in (("", ""), ("A1:D5", 'date1904="1"'), ("A1:B2", "")):
        parts = workbooks.parts(rows, dimension, strings, (14, '[h]:mm "days"'), settings)
        names = "<definedNames><definedName name='N'>S!$A$1:$B$2</definedName></definedNames>"
        yield "\0".join(parts.values()).replace("</sheets>", "</sheets>" + names)


def delta_log():
    field = test_delta_reading.field
    nested = {"type": "map", "keyType": "string", "valueType": {"type": "array", "elementType": "long"}}
    kinds = ["long", "date", "timestamp", "decimal(12,2)", "string", "double", "boolean", "binary"]
    values = ["7", "2026-01-02", "2026-01-02 03:04:05.5", "1.25", "a/b", "1e3", "true", "x"]
    for index, (kind, value) in enumerate(zip(kinds, values, strict=True)):
        fields = [field("p", kind, id=1, physicalName="p"), field("n", kind, id=2, physicalName="n")]
        if index % 2:
            fields.append(field("m", nested, id=3, physicalName="m"))
        metadata = {
            "id": "x",
            "schemaString": json.dumps({"type": "struct", "fields": fields}),
            "partitionColumns": ["p"],
            "configuration": {
                "delta.columnMapping.mode": ["none", "name", "id"][index % 3],
                "delta.deletedFileRetentionDuration": "interval 2 weeks",
            },
        }
        features = {"readerFeatures": ["deletionVectors"], "writerFeatures": ["deletionVectors"]}
        bounds = {"n": int(value) if kind == "long" else value}
        added = {
            "path": "p=a%20b/c.parquet",
            "size": 1,
            "partitionValues": {"p": value},
            "stats": json.dumps(
                {"numRecords": 2, "minValues": bounds, "maxValues": bounds, "nullCount": {"n": 0}}
            ),
            "deletionVector": {
                "storageType": "u",
                "pathOrInlineDv": "0" * 20,
                "sizeInBytes": 4,
                "cardinality": 1,
            },
        }
        first = [
            {"protocol": {"minReaderVersion": 3, "minWriterVersion": 7, **features}},
            {"metaData": metadata},
        ]
        second = [
            {"add": added},
            {"remove": {"path": "d"}},
            {"txn": {"appId": "pqflow/loaded/1/a", "version": 1}},
        ]
        yield "\0".join("\n".join(map(json.dumps, commit)) for commit in (first, second))


def deletion_vector():
    array = struct.pack("<IQIIIHHI3H", 1681511377, 1, 0, 12346, 1, 0, 2, 16, 0, 50, 65535)
    run = struct.pack("<IQIIBHHHHH", 1681511377, 1, 0, 12347, 1, 0, 2, 1, 5, 2)
    for bitmap in (array, run):
        yield b"i\3" + test_delta_reading.z85(bitmap).encode()
        stored = struct.pack(f">BI{len(bitmap)}sI", 1, len(bitmap), bitmap, zlib.crc32(bitmap))
        yield b"u\3ab" + b"0" * 20 + b"\0" + stored
        yield b"p\3a%20b.bin\0" + stored


SEEDS = {
    "m": language,
    "csv": csv,
    "formats": formats,
    "tmdl": tmdl,
    "mashup": mashup,
    "worksheet": worksheet,
    "delta-log": delta_log,
    "deletion-vector": deletion_vector,
}
