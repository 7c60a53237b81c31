"""Times the editor in headless Chromium: from a click to its preview on the headline workload, and scrolling."""

import subprocess
from pathlib import Path

import workload
from contenders import option_parser, write_dataflow

ROOT = Path(__file__).resolve().parent.parent

# The headline's own steps are followed by the row-wise ones that clicks write most.
CLICKS = """shared Clicked = let
  Source = Friendly,
  Filtered = Table.SelectRows(Source, each [anotherFriendly] > 900),
  Added = Table.AddColumn(Filtered, "Year", each Date.Year([friendlyDate])),
  Replaced = Table.ReplaceValue(Added, "a", "-", Replacer.ReplaceText, {"somethingFriendly"}),
  Split = Table.SplitColumn(Replaced, "somethingFriendly", Splitter.SplitTextByEachDelimiter({"-"}), {"1", "2"}),
  Indexed = Table.AddIndexColumn(Split, "Index", 0, 1, Int64.Type)
in
  Indexed;
shared Sorted = Table.Sort(Friendly, {"somethingFriendly", "anotherFriendly"});
shared Wide = Table.FromColumns(List.Transform({1..1000}, (column) => {column..column + 999}));
"""


def main() -> None:
    options = option_parser(__doc__, runs=7).parse_args()
    folder = options.folder.resolve()
    data = workload.generate(folder, workload.FILES)
    for name, mashup, place in (
        ("TypedPerFile", workload.TYPED_PER_FILE, workload.URL),
        ("TypedAfterExpand", workload.TYPED_AFTER_EXPAND, workload.WINDOWS_PATH),
    ):
        dataflow = write_dataflow(folder / f"Editor{name}.Dataflow", mashup + CLICKS, {"ReadFile": False})
        words = [str(dataflow), "--map", f"{place}={data.folder}", "--threads", str(options.threads)]
        print(f"\n{name}, {data.rows:,} rows. Milliseconds, over {options.runs} rounds.", flush=True)
        subprocess.run(
            ["node", ROOT / "web/bench.js", options.program.resolve(), str(options.runs), *words], check=True
        )


if __name__ == "__main__":
    main()
