// The page as a whole: from an empty folder to a run, and what must hold on the way.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { dataflow, Editor, launchBrowser } from "./harness.js";

const browser = await launchBrowser();
after(() => browser.close());

const endless = "List.Count(List.Generate(() => 0, each true, each _ + 1))";

async function getData(editor, item, where) {
  await editor.menu("Get data", item);
  await editor.dialog.getByRole("combobox").fill(where);
  await editor.click("Next");
}

test("from an empty folder to a partitioned run, which the command line repeats", async () => {
  const files = {
    "Flow/.keep": "",
    "sales/jan.csv": "city,units,state\nOslo,3,paid\nRome,5,paid\nOslo,9,void\n",
    "sales/feb.csv": "city,units,state\nBergen,4,paid\n",
    "sales/mar.csv": "city;units;state\nRome;1;paid\n",
    "cities.csv": "city,land\nOslo,Norway\nBergen,Norway\nRome,Italy\n",
  };
  await using editor = await Editor.start(browser, files, ["Flow"]);
  await getData(editor, "File…", "cities.csv");
  await editor.submit({}, "Create");
  assert.deepEqual(await editor.rows(), ["city|land", "Oslo|Norway", "Bergen|Norway", "Rome|Italy"]);
  await editor.page.getByLabel("Enable staging").click();

  await editor.menu("Get data", "Combine files…");
  await editor.click("sales");
  await editor.click("Next");
  assert.match(
    await editor.named("list", "Files").getByRole("listitem").first().innerText(),
    /mar\.csv\s+Differs: delimiter ";"/,
  );
  await editor.submit({}, "Combine");

  await editor.selectColumns("state");
  await editor.menu("Rows", "Filter rows…");
  await editor.submit({ void: false });
  await editor.selectColumns("units");
  await editor.menu("Columns", "Change type", "Decimal number");
  await editor.step("Changed column type").waitFor();
  await editor.selectColumns("city");
  await editor.menu("Combine", "Merge queries…");
  await editor.submit();
  await editor.named("button", "Expand", editor.named("columnheader", "cities")).click();
  await editor.submit({ city: false });
  await editor.menu("Transform", "Group by…");
  await editor.submit({
    "Source.Name": false,
    land: true,
    "New column name": "total",
    Operation: "Sum",
    Column: "units",
  });
  assert.deepEqual(await editor.rows(), ["land|total", "Norway|7", "Italy|6"]);

  await editor.click("Add destination");
  await editor.submit({ Lakehouse: "Shop", "Table name": "totals" });
  assert.ok(!fs.existsSync(path.join(editor.folder, "workspace")), "a preview wrote to the workspace");
  await editor.click("Run");
  await editor.click("View run");
  await editor.named("article", "sales").getByText("PartitionedCompute").waitFor();
  await editor.named("figure", "Timeline of partitions").waitFor();

  const report = JSON.parse(editor.pqflow("run", "Flow", "--workspace", "again", "--json"));
  assert.deepEqual(
    report.queries.map((query) => query.name),
    ["sales"],
  );
  for (const workspace of ["workspace", "again"]) {
    const table = `DeltaLake.Table(Folder.Contents("${workspace}/Shop/Tables/totals"))`;
    assert.deepEqual(JSON.parse(editor.pqflow("eval", "-e", table, "--format", "json")), [
      { land: "Norway", total: 7 },
      { land: "Italy", total: 6 },
    ]);
  }
  editor.assertMicrosoftParses("Flow/mashup.pq");
});

test("markup and quotes stay text in a cell, a column, a file's name and a query's name", async () => {
  const markup = `<img src=x onerror=alert(1)>"'#(lf)`;
  const quoted = `"${markup.replaceAll('"', '""')}"`;
  const files = { [`in/${markup}.csv`]: `${quoted},n\n${quoted},1\nplain,2\n` };
  await using editor = await Editor.start(browser, files, ["New.Dataflow"]);
  await getData(editor, "Combine files…", "in");
  await editor.named("list", "Files").getByText(markup).waitFor();
  await editor.submit({ "Query name": markup }, "Combine");
  await editor.selectColumns(markup);
  await editor.menu("Rows", "Filter rows…");
  await editor.submit({ plain: false });
  assert.deepEqual(await editor.rows(), [`Source.Name|${markup}|n`, `${markup}.csv|${markup}|1`]);
  await editor.query(markup).waitFor();
  assert.equal(await editor.page.locator("img").count(), 0);

  await editor.click("Run");
  await editor.click("View run");
  await editor.named("article", markup).getByText("Completed").waitFor();
  assert.equal(await editor.page.locator("img").count(), 0);
  editor.assertMicrosoftParses("New.Dataflow/mashup.pq");
});

test("an endless preview gives way to the next click, and it and an endless run can be cancelled", async () => {
  await using editor = await Editor.start(
    browser,
    dataflow({ Endless: `#table({"n"}, {{${endless}}})`, Quick: '#table({"n"}, {{1}})' }),
  );
  await editor.click("Cancel");
  await editor.page.getByText("The preview was cancelled").waitFor();
  await editor.click("Try again");
  await editor.query("Quick").click();
  assert.deepEqual(await editor.rows(), ["n", "1"]);

  await editor.click("Run");
  await editor.named("progressbar", "Endless").waitFor();
  await editor.click("Cancel run");
  await editor.named("region", "Run").getByText("Cancelled", { exact: true }).waitFor();
  await editor.click("Refresh preview");
  assert.deepEqual(await editor.rows(), ["n", "1"]);
});

test("an error cell explains itself, and a stopped run leads to the step at fault", async () => {
  const steps = `let Source = #table({"n"}, {{"1"}, {"one"}, {null}, {"1"}}),
    Typed = Table.TransformColumnTypes(Source, {{"n", type number}}), Last = Table.Buffer(Typed) in Last`;
  await using editor = await Editor.start(browser, dataflow({ Numbers: steps }));
  assert.match(
    await editor.named("columnheader", "n").innerText(),
    /Valid\s+50%\s+Error\s+25%\s+Empty\s+25%/,
  );
  await editor.named("gridcell", "Error").click();
  assert.match(
    await editor.named("region", "Cell details").getByRole("alert").innerText(),
    /DataFormat\.Error[^]*"one"[^]*Numbers › Typed/,
  );

  await editor.click("Run");
  await editor.click("View run");
  await editor.named("button", "Numbers › Typed", editor.page.getByRole("alert")).click();
  assert.equal(await editor.step("Typed").getAttribute("aria-selected"), "true");
});

test("the grid holds only what is in view of 100,000 rows or 1,000 columns, and profiles the whole data", async () => {
  const Wide = "Table.FromColumns(List.Transform({1..1000}, each {_}))";
  await using editor = await Editor.start(
    browser,
    dataflow({ Tall: 'Table.FromColumns({{1..150000}}, {"n"})', Wide }),
  );
  const grid = editor.named("grid", "Preview");
  for (const rows of ["1,000", "10,000", "100,000"]) {
    await editor.page.getByText(`first ${rows} rows`).waitFor();
    await grid.press("Control+End");
  }
  await editor.named("gridcell", "100000").waitFor();
  assert.ok((await editor.rows()).length < 60);
  await editor.click("Profile the whole data");
  await editor.page.getByText("Profiles of all 150,000 rows").waitFor();

  await editor.query("Wide").click();
  await editor.page.getByText("1,000 columns").waitFor();
  await grid.press("End");
  await editor.named("gridcell", "1000").waitFor();
  assert.ok((await grid.getByRole("columnheader").count()) < 20);
});

test("unticking a value keeps the values that lie beyond the preview", async () => {
  const cells = 'List.Repeat({"a", "b"}, 600) & {"late"}';
  await using editor = await Editor.start(
    browser,
    dataflow({ Query: `Table.FromColumns({${cells}}, {"t"})` }),
  );
  await editor.menu("Rows", "Filter rows…");
  await editor.submit({ a: false });
  assert.equal(await editor.formula(), 'Table.SelectRows(Source, each ([t] <> "a"))');
});

test("the M editor completes names, shows signatures, and marks errors in place", async () => {
  await using editor = await Editor.start(browser, dataflow({ Query: "let Source = 1 in Source" }));
  const { page } = editor;
  await editor.named("textbox", "Formula").fill("");
  await page.keyboard.type("Text.Upp");
  await editor.named("option", "Text.Upper").click();
  await page.keyboard.type("(Sourse");
  assert.match(await page.locator(".signature b").innerText(), /^text as/);
  await page.locator(".cm-lintRange-error", { hasText: /^Sourse$/ }).waitFor();

  await editor.named("textbox", "Formula").fill("1 + * 2");
  await page.locator(".cm-lintRange-error", { hasText: "*" }).waitFor();
  await page.keyboard.press("Enter");
  assert.match(await page.getByRole("alert").innerText(), /expected an expression/);

  await editor.click("Advanced editor");
  await editor.submit({ Query: 'let\n  A = "a",\n  B = Text.Upper(A)\nin\n  B' });
  await editor.named("region", "Value").getByText("A", { exact: true }).waitFor();
});

test("a formula that does not parse is still there after a look at another step", async () => {
  await using editor = await Editor.start(browser, dataflow({ Query: "let A = 1, B = A in B" }));
  await editor.named("textbox", "Formula").fill("A + * 2");
  await editor.step("A").click();
  assert.equal(await editor.formula(), "1");
  await editor.step("B").click();
  assert.equal(await editor.formula(), "A + * 2");
  assert.match(await editor.page.getByRole("alert").innerText(), /expected an expression/);
});

test("the keyboard alone transforms, moves, renames, deletes, undoes and saves", async () => {
  const steps = 'let\n  Source = #table({"n"}, {{2}, {1}, {3}}),\n  Top = Table.FirstN(Source, 2)\nin\n  Top';
  await using editor = await Editor.start(browser, dataflow({ Query: steps }));
  const press = async (...keys) => {
    for (const key of keys) await editor.page.keyboard.press(key);
  };
  await editor.rows();
  await press("F6", "F6", "F6", "F6", "Enter", "ArrowDown", "Enter");
  await editor.step("Sorted rows").waitFor();
  assert.deepEqual(await editor.rows(), ["n", "2", "1"]);
  const width = async () => (await editor.named("columnheader", "n").boundingBox()).width;
  const natural = await width();
  await press("+", "+", "-");
  assert.equal(await width(), natural + 40);
  await press("F6", "Alt+ArrowUp");
  await editor.named("gridcell", "3").waitFor();
  await press("F2", "S", "Enter");
  await editor.step("S").waitFor();
  await press("End", "Delete");
  await editor.step("Top").waitFor({ state: "detached" });
  await press("Control+z");
  await editor.step("Top").waitFor();
  await press("Control+s");
  await editor.page.getByText("Saved", { exact: true }).waitFor();
  assert.match(
    editor.read("Test.Dataflow/mashup.pq"),
    /\n {2}S = Table\.Sort\(Source, .*\),\n {2}Top = Table\.FirstN\(S, 2\)\nin\n {2}Top;/,
  );
});

test("parameters, options and an appending destination reach the saved files and the run", async () => {
  await using editor = await Editor.start(
    browser,
    dataflow({ Days: "#table(type table [d = date], {{#date(2026, 1, 1)}, {#date(2026, 3, 1)}})" }),
  );
  await editor.menu("Get data", "Parameter…");
  await editor.submit({ Name: "Since", Type: "Date", "Current value": "2025-01-01" });
  await editor.click("Edit parameter");
  await editor.submit({ "Current value": "2026-02-01" });
  await editor.query("Days").click();
  await editor.menu("Rows", "Filter rows…");
  await editor.submit({
    "Keep rows": "That meet conditions",
    Operator: "is at least",
    "Value: source": "Parameter",
  });
  await editor.click("Add destination");
  await editor.submit({ "Update method": "Append", "Destination column": "day" });
  await editor.click("Options");
  await editor.dialog.getByLabel("Modern evaluator").uncheck();
  await editor.submit({ Culture: "de-DE" });
  await editor.save();

  assert.equal(JSON.parse(editor.read("Test.Dataflow/queryMetadata.json")).documentLocale, "de-DE");
  editor.pqflow("run", "Test.Dataflow");
  assert.equal(JSON.parse(editor.pqflow("run", "Test.Dataflow", "--json")).modern, false);
  const table = 'DeltaLake.Table(Folder.Contents("workspace/Lakehouse/Tables/Days"))';
  assert.equal(
    editor.pqflow("eval", "-e", table, "--format", "csv").replaceAll("\r", ""),
    "day\n2026-03-01\n2026-03-01\n",
  );
  editor.assertMicrosoftParses("Test.Dataflow/mashup.pq");

  await editor.page.getByTitle("Edit the destination").click();
  await editor.submit({ "Write to": "Lakehouse file", "File name": "days.csv" });
  await editor.save();
  editor.pqflow("run", "Test.Dataflow");
  assert.equal(editor.read("workspace/Lakehouse/Files/days.csv").trim().split("\n").length, 2);

  await editor.page.getByTitle("Edit the destination").click();
  await editor.click("Remove destination");
  await editor.query("Days_DataDestination").waitFor({ state: "detached" });
  await editor.save();
  assert.doesNotMatch(editor.read("Test.Dataflow/mashup.pq"), /Destination/);
});

test("renaming a file destination keeps its column mapping", async () => {
  const attribute = `[DataDestinations = {[Definition = [Kind = "Reference", QueryName = "Place"],
    Settings = [Kind = "Manual", TypeSettings = [Kind = "File"],
      ColumnSettings = [Mappings = {[SourceColumnName = "n", DestinationColumnName = "m"]}]]]}]`;
  const mashup = `section Section1; ${attribute} shared Query = #table({"n", "private"}, {{1, 2}});
    shared Place = Lakehouse.Contents(){[workspaceId = "."]}[Data]{[lakehouseName = "L"]}[Data]
      {[Id = "Files", ItemKind = "Folder"]}[Data]{[Name = "a.csv"]}?[Content]?;`;
  await using editor = await Editor.start(browser, { "Test.Dataflow/mashup.pq": mashup });
  await editor.page.getByTitle("Edit the destination").click();
  await editor.submit({ "File name": "b.csv" });
  await editor.save();
  const saved = editor.read("Test.Dataflow/mashup.pq");
  assert.ok(saved.includes(attribute) && saved.includes('"b.csv"'), saved);
});

test("changing a destination's method keeps the fields that the editor does not know", async () => {
  const attribute = (dynamic, method) =>
    `[DataDestinations = {[Definition = [Kind = "Reference", QueryName = "Place", IsNewTarget = true, Note = "a ""b"""], ` +
    `Settings = [Kind = "Manual", Later = {1.5, null}, AllowCreation = false, ColumnSettings = [Mappings = ` +
    `{[SourceColumnName = "n", DestinationColumnName = "m", Key = true]}], DynamicSchema = ${dynamic}, ` +
    `UpdateMethod = [Kind = "${method}"], TypeSettings = [Kind = "Table", Layout = 2]], Owner = "me"]}]`;
  const mashup = (
    ...settings
  ) => `section Section1; ${attribute(...settings)} shared Query = #table({"n"}, {{1}});
    shared Place = Lakehouse.Contents(){[workspaceId = "."]}[Data]{[lakehouseName = "L"]}[Data]
      {[Id = "T", ItemKind = "Table"]}?[Data]?;`;
  await using editor = await Editor.start(browser, { "Test.Dataflow/mashup.pq": mashup(true, "Replace") });
  await editor.page.getByTitle("Edit the destination").click();
  await editor.submit({ "Update method": "Append" });
  await editor.save();
  assert.equal(editor.read("Test.Dataflow/mashup.pq"), mashup(false, "Append"));
});

test("Combine files asks about what it cannot tell, and a folder or a connection becomes a query", async () => {
  const files = {
    "in/a.csv": "day,n\n03/04/2026,1\n",
    "pqflow.toml": '[connection."postgresql://127.0.0.1:1/shop"]\nuser = "me"\n',
  };
  await using editor = await Editor.start(browser, files, ["New.Dataflow", "--trust"]);
  await getData(editor, "Combine files…", "in");
  await editor.named("list", "Files").getByLabel("Date order").selectOption("Day first");
  await editor.submit({}, "Combine");
  assert.deepEqual(await editor.rows(), ["Source.Name|day|n", "a.csv|2026-04-03|1"]);

  await editor.menu("Get data", "Folder…");
  await editor.submit({ "Folder or data lake address": "in" });
  await editor.query("in (2)").waitFor();
  assert.match((await editor.rows())[1], /^Binary\|a\.csv\|\.csv/);

  // Only the M is under test, so its preview never reaches the server.
  await editor.page.route("**/api/preview*", (route) => route.abort());
  await editor.menu("Get data", "Connection…");
  await editor.submit();
  assert.equal(await editor.formula(), 'PostgreSQL.Database("127.0.0.1:1", "shop")');
});

test("a file that changed on disk is kept, and another container is saved as a dataflow", async () => {
  await using editor = await Editor.start(browser, { "one.pq": '#table({"n"}, {{1}})' }, ["one.pq"]);
  assert.deepEqual(await editor.rows(), ["n", "1"]);
  assert.ok(await editor.named("button", "Add destination").isDisabled());
  await editor.click("Save as dataflow");
  await editor.submit({}, "Save");
  await editor.menu("Add column", "Index column…");
  await editor.submit();

  const theirs = 'section Section1;\nshared one = #table({"m"}, {{2}});\n';
  editor.write("one.Dataflow/mashup.pq", theirs);
  await editor.click("Save");
  await editor.submit({}, "Discard my edits");
  assert.deepEqual(await editor.rows(), ["m", "2"]);
  assert.equal(editor.read("one.Dataflow/mashup.pq"), theirs);
});

test("a mashup.pq that does not parse can be mended", async () => {
  await using editor = await Editor.start(browser, dataflow({ Query: "1 +" }));
  await editor.named("textbox", "mashup.pq").fill('section Section1; shared Query = #table({"n"}, {{1}});');
  await editor.click("Apply");
  assert.deepEqual(await editor.rows(), ["n", "1"]);
});
