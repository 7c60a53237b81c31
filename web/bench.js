// bench.js PROGRAM ROUNDS WORDS...: the browser's half of bench/editor.py. All times are taken inside the page.
const [program, rounds, ...words] = process.argv.slice(2);
process.env.PQFLOW = program;
const { Editor, launchBrowser } = await import("./tests/harness.js");

/** From the click until the frame with the new rows has been painted. The server first forgets its previews. */
async function timeClick(option) {
  await fetch(`/api/refresh${location.search}`, { method: "POST", body: "{}" });
  const pane = document.querySelector(".preview");
  const shown = new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (pane.ariaBusy === "true") return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(resolve));
    });
    observer.observe(pane, { attributeFilter: ["aria-busy"] });
  });
  const start = performance.now();
  option.click();
  await shown;
  if (!pane.querySelector("[role=gridcell], .single-value")) throw new Error(pane.textContent);
  return performance.now() - start;
}

/** The time of each frame, while the grid moves by these pixels in every one. */
async function timeScrolling(grid, by) {
  const times = [];
  grid.scrollTo(0, 0);
  for (let last = await new Promise(requestAnimationFrame); times.length < 240;) {
    grid.scrollBy(by);
    const now = await new Promise(requestAnimationFrame);
    times.push(now - last);
    last = now;
  }
  return times;
}

function report(name, times) {
  const sorted = times.toSorted((left, right) => left - right);
  const figures = [0.5, 0.95, 1].map((share) =>
    sorted[Math.ceil(share * sorted.length) - 1].toFixed(0).padStart(9),
  );
  console.log(name.padEnd(44) + figures.join(""));
}

await using browser = await launchBrowser();
await using editor = await Editor.start(browser, {}, words);
const repeat = async (measure) => {
  const times = [];
  while (times.length < Number(rounds)) times.push(await measure());
  return times;
};

console.log(`${"".padEnd(44)}   median      95%    worst`);
for (const query of ["Friendly", "Clicked"]) {
  await editor.query(query).click();
  await editor.ready();
  const steps = await editor.named("listbox", "Applied steps").getByRole("option").all();
  const byRound = await repeat(async () => {
    const times = [];
    for (const step of steps) times.push(await step.evaluate(timeClick));
    return times;
  });
  for (const [index, step] of steps.entries()) {
    report(
      `${query}: ${await step.getAttribute("aria-label")}`,
      byRound.map((times) => times[index]),
    );
  }
}

report(
  "a click while all the rows are being sorted",
  await repeat(async () => {
    await editor.query("Sorted").click();
    await editor.page.waitForTimeout(300);
    return editor.query("Friendly").evaluate(timeClick);
  }),
);

const grid = editor.named("grid", "Preview");
for (const rows of ["10,000", "100,000"]) {
  await grid.press("Control+End");
  await editor.page.getByText(`first ${rows} rows`).waitFor();
}
report("a frame, 100,000 rows, 60 pixels down", await grid.evaluate(timeScrolling, { top: 60 }));
report("a frame, 100,000 rows, 10,000 pixels down", await grid.evaluate(timeScrolling, { top: 10000 }));
report("opening 1,000 columns of 1,000 rows", [await editor.query("Wide").evaluate(timeClick)]);
report("a frame, 1,000 columns, 60 pixels across", await grid.evaluate(timeScrolling, { left: 60 }));
