// Each click transform: the M that it writes, and the rows that the page then shows.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { dataflow, Editor, launchBrowser } from "./harness.js";

const starts = {
  Sales: '#table({"City", "Units"}, {{"Oslo", 3}, {"Rome", 5}, {"Oslo", 4}})',
  Gaps: '#table({"A", "B"}, {{"x", null}, {null, 1}, {"y", error "bad"}})',
  Raw: '#table({"Text"}, {{"1,5"}, {"2,25"}})',
  Names: '#table({"Name"}, {{" a-b-c"}, {"d-e"}})',
  Wide: '#table({"Id", "Jan", "Feb"}, {{1, 10, 20}})',
  Long: '#table({"Id", "Month", "N"}, {{1, "Jan", 10}, {1, "Feb", 20}, {1, "Jan", 5}})',
  Nested: '#table({"R", "L"}, {{[a = 1, b = 2], {7, 8}}})',
  Cities: '#table({"City", "Land"}, {{"Oslo", "Norway"}})',
  Items: "{1, 2}",
};
const queries = Object.entries(starts).map(([name, code]) => [name, `let\n  Source = ${code}\nin\n  Source`]);

const browser = await launchBrowser();
const editor = await Editor.start(browser, dataflow(Object.fromEntries(queries)), undefined, {
  viewport: { width: 1400, height: 700 },
});
const written = [];

after(async () => {
  await editor[Symbol.asyncDispose]();
  await browser.close();
});

/** `start` is a query, then the columns to select. `clicks` is a path through the menus, or a function. */
function transform(start, clicks, fields, code, rows) {
  test(`${start.join(" ")}: ${code}`, async () => {
    await editor.query(start[0]).click();
    await editor.selectColumns(...start.slice(1));
    await (Array.isArray(clicks) ? editor.menu(...clicks) : clicks());
    if (fields) await editor.submit(fields);
    await editor.named("listbox", "Applied steps").getByRole("option").nth(1).waitFor();
    const actual = { rows: await editor.rows(), code: await editor.formula() };
    await editor.click("Undo");
    await editor.named("listbox", "Applied steps").getByRole("option").nth(1).waitFor({ state: "detached" });
    written.push(actual.code);
    assert.deepEqual(actual, { code, rows: rows.split("; ") });
  });
}

// prettier-ignore
{
transform(["Sales"], ["Columns", "Choose columns…"], { City: false },
  'Table.SelectColumns(Source, {"Units"})', "Units; 3; 5; 4");
transform(["Wide", "Id", "Feb"], ["Columns", "Remove columns"], null,
  'Table.RemoveColumns(Source, {"Id", "Feb"})', "Jan; 10");
transform(["Wide", "Feb", "Id"], ["Columns", "Remove other columns"], null,
  'Table.SelectColumns(Source, {"Feb", "Id"})', "Feb|Id; 20|1");
transform(["Wide", "Id"], ["Columns", "Rename…"], { "New name": 'The "key" #(1)' },
  'Table.RenameColumns(Source, {{"Id", "The ""key"" #(#)(1)"}})', 'The "key" #(1)|Jan|Feb; 1|10|20');
transform(["Wide", "Id", "Feb"], () => editor.page.keyboard.press("F2"), { "New name": "Last" },
  'Table.RenameColumns(Source, {{"Feb", "Last"}})', "Id|Jan|Last; 1|10|20");
transform(["Wide", "Feb"], ["Columns", "Move", "To beginning"], null,
  'Table.ReorderColumns(Source, {"Feb", "Id", "Jan"})', "Feb|Id|Jan; 20|1|10");
transform(["Wide", "Feb"], ["Columns", "Move", "Left"], null,
  'Table.ReorderColumns(Source, {"Id", "Feb", "Jan"})', "Id|Feb|Jan; 1|20|10");
transform(["Wide", "Id"], ["Columns", "Move", "Right"], null,
  'Table.ReorderColumns(Source, {"Jan", "Id", "Feb"})', "Jan|Id|Feb; 10|1|20");
transform(["Wide", "Id"], ["Columns", "Move", "To end"], null,
  'Table.ReorderColumns(Source, {"Jan", "Feb", "Id"})', "Jan|Feb|Id; 10|20|1");
transform(["Wide"], () => editor.named("columnheader", "Id").dragTo(editor.named("columnheader", "Jan")), null,
  'Table.ReorderColumns(Source, {"Jan", "Id", "Feb"})', "Jan|Id|Feb; 10|1|20");
transform(["Wide", "Jan", "Feb"], ["Columns", "Change type", "True/False"], null,
  'Table.TransformColumnTypes(Source, {{"Jan", type logical}, {"Feb", type logical}})', "Id|Jan|Feb; 1|true|true");
transform(["Raw", "Text"], ["Columns", "Change type", "Using locale…"], { Locale: "de-DE" },
  'Table.TransformColumnTypes(Source, {{"Text", type number}}, "de-DE")', "Text; 1.5; 2.25");

transform(["Sales", "City"], ["Rows", "Filter rows…"], { Oslo: false },
  'Table.SelectRows(Source, each ([City] = "Rome"))', "City|Units; Rome|5");
transform(["Sales", "Units"], ["Rows", "Filter rows…"], { 4: false },
  "Table.SelectRows(Source, each ([Units] <> 4))", "City|Units; Oslo|3; Rome|5");
transform(["Sales", "Units"], async () => {
    await editor.menu("Rows", "Filter rows…");
    await editor.fill({ "Keep rows": "That meet conditions", Operator: "is greater than", Value: "3" });
    await editor.click("Add condition");
  }, { Column: "City", Operator: "begins with", Value: "O" },
  'Table.SelectRows(Source, each [Units] > 3 and Text.StartsWith([City], "O"))', "City|Units; Oslo|4");
transform(["Sales", "Units"], ["Rows", "Sort…"], { Order: "Descending" },
  'Table.Sort(Source, {{"Units", Order.Descending}})', "City|Units; Rome|5; Oslo|4; Oslo|3");
transform(["Sales"], async () => {
    await editor.named("button", "Column menu", editor.named("columnheader", "Units")).click();
    await editor.menu(null, "Sort ascending");
  }, null,
  'Table.Sort(Source, {{"Units", Order.Ascending}})', "City|Units; Oslo|3; Oslo|4; Rome|5");
transform(["Sales", "City"], ["Rows", "Remove duplicates"], null,
  'Table.Distinct(Source, {"City"})', "City|Units; Oslo|3; Rome|5");
transform(["Gaps"], ["Rows", "Remove errors"], null,
  "Table.RemoveRowsWithErrors(Source)", "A|B; x|null; null|1");
transform(["Gaps", "B"], ["Rows", "Keep errors"], null,
  'Table.SelectRowsWithErrors(Source, {"B"})', "A|B; y|Error");
transform(["Sales"], ["Rows", "Keep top rows…"], {}, "Table.FirstN(Source, 1)", "City|Units; Oslo|3");
transform(["Sales"], ["Rows", "Remove top rows…"], { "Number of rows": "2" }, "Table.Skip(Source, 2)", "City|Units; Oslo|4");
transform(["Sales"], ["Rows", "Use first row as headers"], null,
  "Table.PromoteHeaders(Source, [PromoteAllScalars = true])", "Oslo|3; Rome|5; Oslo|4");

transform(["Sales", "City"], ["Transform", "Replace values…"], { "Value to find": "Os", "Replace with": "Ha" },
  'Table.ReplaceValue(Source, "Os", "Ha", Replacer.ReplaceText, {"City"})', "City|Units; Halo|3; Rome|5; Halo|4");
transform(["Sales", "Units"], ["Transform", "Replace values…"], { "Value to find": "5", "Replace with: source": "null" },
  'Table.ReplaceValue(Source, 5, null, Replacer.ReplaceValue, {"Units"})', "City|Units; Oslo|3; Rome|null; Oslo|4");
transform(["Gaps", "B"], ["Transform", "Replace errors…"], { "Replace with": "0" },
  'Table.ReplaceErrorValues(Source, {{"B", 0}})', "A|B; x|null; null|1; y|0");
transform(["Gaps", "A"], ["Transform", "Fill", "Down"], null, 'Table.FillDown(Source, {"A"})', "A|B; x|null; x|1; y|Error");
transform(["Gaps", "A"], ["Transform", "Fill", "Up"], null, 'Table.FillUp(Source, {"A"})', "A|B; x|null; y|1; y|Error");
transform(["Names", "Name"], ["Transform", "Format text", "Trim"], null,
  'Table.TransformColumns(Source, {{"Name", Text.Trim, type nullable text}})', "Name; a-b-c; d-e");
transform(["Cities", "City"], ["Transform", "Format text", "lowercase"], null,
  'Table.TransformColumns(Source, {{"City", Text.Lower, type nullable text}})', "City|Land; oslo|Norway");
transform(["Cities", "City"], ["Transform", "Format text", "UPPERCASE"], null,
  'Table.TransformColumns(Source, {{"City", Text.Upper, type nullable text}})', "City|Land; OSLO|Norway");
transform(["Gaps", "A"], ["Transform", "Format text", "Capitalize Each Word"], null,
  'Table.TransformColumns(Source, {{"A", Text.Proper, type nullable text}})', "A|B; X|null; null|1; Y|Error");

const split = ["Transform", "Split column…"];
const dash = { Delimiter: "Custom", "Custom delimiter": "-" };
transform(["Names"], split, dash,
  'Table.SplitColumn(Source, "Name", Splitter.SplitTextByDelimiter("-", QuoteStyle.None), {"Name.1", "Name.2", "Name.3"}, null, ExtraValues.Error)',
  "Name.1|Name.2|Name.3;  a|b|c; d|e|null");
transform(["Names"], split, { ...dash, Split: "At the right-most delimiter" },
  'Table.SplitColumn(Source, "Name", Splitter.SplitTextByEachDelimiter({"-"}, QuoteStyle.None, true), {"Name.1", "Name.2"})',
  "Name.1|Name.2;  a-b|c; d|e");
transform(["Names"], split, { Split: "At a position", "Number of characters": "2" },
  'Table.SplitColumn(Source, "Name", Splitter.SplitTextByPositions({0, 2}), {"Name.1", "Name.2"})', "Name.1|Name.2;  a|-b-c; d-|e");
transform(["Raw"], split, { Into: "Rows" },
  'Table.ExpandListColumn(Table.TransformColumns(Source, {{"Text", Splitter.SplitTextByDelimiter(",", QuoteStyle.None)}}), "Text")',
  "Text; 1; 5; 2; 25");

transform(["Sales", "City"], async () => {
    await editor.menu("Transform", "Group by…");
    await editor.click("Add aggregation");
  }, { "New column name": "Total" },
  'Table.Group(Source, {"City"}, {{"Count", each Table.RowCount(_), Int64.Type}, {"Total", each List.Sum([Units]), type nullable number}})',
  "City|Count|Total; Oslo|2|7; Rome|1|5");
transform(["Long", "Month"], ["Transform", "Pivot column…"], {},
  'Table.Pivot(Source, List.Distinct(Source[Month]), "Month", "N", List.Sum)', "Id|Jan|Feb; 1|15|20");
transform(["Wide", "Jan", "Feb"], ["Transform", "Unpivot", "Unpivot columns"], null,
  'Table.UnpivotOtherColumns(Source, {"Id"}, "Attribute", "Value")', "Id|Attribute|Value; 1|Jan|10; 1|Feb|20");
transform(["Wide", "Id", "Jan"], ["Transform", "Unpivot", "Unpivot other columns"], null,
  'Table.UnpivotOtherColumns(Source, {"Id", "Jan"}, "Attribute", "Value")', "Id|Jan|Attribute|Value; 1|10|Feb|20");
transform(["Wide", "Jan"], ["Transform", "Unpivot", "Unpivot only selected columns"], null,
  'Table.Unpivot(Source, {"Jan"}, "Attribute", "Value")', "Id|Feb|Attribute|Value; 1|20|Jan|10");
transform(["Nested", "R"], ["Transform", "Expand…"], { a: false, "Use original column name as prefix": true },
  'Table.ExpandRecordColumn(Source, "R", {"b"}, {"R.b"})', "R.b|L; 2|List");
transform(["Nested", "L"], ["Transform", "Expand…"], {}, 'Table.ExpandListColumn(Source, "L")', "R|L; Record|7; Record|8");

transform(["Wide"], ["Add column", "Custom column…"], { "Custom column formula": "[Jan] + [Feb]" },
  'Table.AddColumn(Source, "Custom", each [Jan] + [Feb])', "Id|Jan|Feb|Custom; 1|10|20|30");
transform(["Sales", "Units"], ["Add column", "Conditional column…"], { Operator: "is at least", Value: "4", Output: "many" },
  'Table.TransformColumnTypes(Table.AddColumn(Source, "Custom", each if [Units] >= 4 then "many" else null), {{"Custom", type text}})',
  "City|Units|Custom; Oslo|3|null; Rome|5|many; Oslo|4|many");
transform(["Raw"], ["Add column", "Index column…"], { "Starting index": "1" },
  'Table.AddIndexColumn(Source, "Index", 1, 1, Int64.Type)', "Text|Index; 1,5|1; 2,25|2");
transform(["Cities", "Land"], ["Add column", "Duplicate column"], null,
  'Table.DuplicateColumn(Source, "Land", "Land - Copy")', "City|Land|Land - Copy; Oslo|Norway|Norway");

transform(["Sales"], ["Combine", "Merge queries…"], { "Merge with": "Cities", "Join kind": "Inner: only rows that match" },
  'Table.NestedJoin(Source, {"City"}, Cities, {"City"}, "Cities", JoinKind.Inner)', "City|Units|Cities; Oslo|3|Table; Oslo|4|Table");
transform(["Cities"], ["Combine", "Append queries…"], { Wide: true },
  "Table.Combine({Source, Wide})", "City|Land|Id|Jan|Feb; Oslo|Norway|null|null|null; null|null|1|10|20");
transform(["Items"], () => editor.click("To table"), null,
  "Table.FromList(Source, Splitter.SplitByNothing(), null, null, ExtraValues.Error)", "Column1; 1; 2");
transform(["Nested"], async () => {
    await editor.named("gridcell", "List").click();
    assert.deepEqual(await editor.rows("Nested value"), ["List", "7", "8"]);
    await editor.click("Drill down");
  }, null, "Source{0}[L]", "List; 7; 8");
}

test("Microsoft's parser accepts all that the clicks wrote", () => {
  assert.ok(written.length > 0);
  editor.write("all.pq", `{${written.join(",\n")}}`);
  editor.assertMicrosoftParses("all.pq");
});
