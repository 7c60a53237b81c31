"""The Python package in a Jupyter kernel, and the example notebook."""

import os
import time
from html.parser import HTMLParser

import nbformat
import pytest
from conftest import ROOT
from mocks import Reply
from nbclient import NotebookClient
from package import FOLDER, pqflow


def execute(notebook, folder, **options):
    client = NotebookClient(notebook, timeout=120, resources={"metadata": {"path": folder}}, **options)
    client.execute(env={**os.environ, "PYTHONPATH": FOLDER, "IPYTHONDIR": str(folder / "ipython")})
    return [cell.outputs for cell in notebook.cells if cell.cell_type == "code"]


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.texts.append(data)


def test_a_table_shows_its_text_as_text():
    markup = "<script>alert(1)</script> &amp;"
    table = pqflow.evaluate('#table({T, "n"}, List.Transform({1..30}, each {T, {T}}))', {"T": markup})
    page = Page(table._repr_html_())
    assert page.tags == {"div", "table", "thead", "tbody", "tr", "th", "td", "p"}
    assert page.texts.count(markup) == 21
    assert page.texts[-1] == "Rows: the first 20 of 30. Columns: 2."


def test_the_magic_and_the_progress_bar(tmp_path, mock, monkeypatch):
    frames = []
    note = NotebookClient.process_message
    monkeypatch.setattr(
        NotebookClient,
        "process_message",
        lambda self, message, *rest: (
            frames.append(message["content"].get("data", {}).get("text/html", ""))
            or note(self, message, *rest)
        ),
    )

    def answer_once_drawn(request):
        deadline = time.monotonic() + 30
        while "<progress" not in "".join(frames) and time.monotonic() < deadline:
            time.sleep(0.02)
        return Reply("late")

    server = mock(answer_once_drawn)
    cells = [
        "import pqflow; factor = 2",
        '%%m -i factor -o doubled --culture de-DE\nNumber.From("1,5") * factor',
        "doubled",
        f'%%m --allow-host {server.host}\nsection S; shared #"<b>" = Web.Contents("{server.url}");',
        '%%m\nerror "boom"',
        "%%m -i nobody\n1",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    outputs = execute(notebook, tmp_path, allow_errors=True)
    bar = outputs[3][0]
    # On a busy machine, any cell may have had a bar.
    _, kept, (doubled,), (late,), (boom,), (nobody,) = (
        [output for output in cell if output.output_type != "display_data"] for cell in outputs
    )
    assert (kept, doubled.data["text/plain"], late.data["text/plain"]) == ([], "3", "b'late'")
    assert "<div><progress></progress> &lt;b&gt;: 0 rows</div>" in frames and bar.data["text/html"] == ""
    assert "Expression.Error: boom" in boom.evalue and "'nobody'" in nobody.evalue


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/*.ipynb")), ids=lambda path: path.name)
def test_the_example_notebook(path, tmp_path):
    for name in ("Bikes.Dataflow", "make_data.py"):
        (tmp_path / name).symlink_to(path.with_name(name))
    shown = str(execute(nbformat.read(path, 4), tmp_path))
    for expected in ("PartitionedCompute", "Central Station", "DataFormat.Error"):
        assert expected in shown
