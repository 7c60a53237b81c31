// A server in a folder of its own, and a page of it in headless Chromium.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import readline from "node:readline";
import { chromium } from "playwright-core";

export const root = path.resolve(import.meta.dirname, "../..");
const program = process.env.PQFLOW ?? path.join(root, "build/bin/pqflow");

export function launchBrowser() {
  const executablePath = execFileSync("sh", ["-c", 'command -v "${CHROMIUM:-chromium}"'], {
    encoding: "utf8",
  }).trim();
  const offline = [
    "--disable-quic",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  ];
  // Playwright itself turns off the first run, background networking, component updates and sync.
  return chromium.launch({ executablePath, args: ["--disable-gpu", ...offline] });
}

/** The files of a Gen2 export, from each query's M. */
export function dataflow(queries, folder = "Test.Dataflow") {
  const members = Object.entries(queries).map(([name, code]) => `shared ${name} = ${code};\n`);
  return {
    [`${folder}/mashup.pq`]: `section Section1;\n${members.join("")}`,
    [`${folder}/queryMetadata.json`]: '{"formatVersion": "202502", "name": "Test", "queriesMetadata": {}}',
  };
}

export class Editor {
  folder = fs.mkdtempSync(path.join(os.tmpdir(), "pqflow-editor-"));
  /** Script errors, alerts, and requests for anything but the server. */
  surprises = [];

  static async start(browser, files, words = ["Test.Dataflow"], pageOptions = {}) {
    const editor = new Editor();
    for (const [name, text] of Object.entries(files)) editor.write(name, text);
    editor.server = spawn(program, ["serve", "--no-open", ...words], { cwd: editor.folder });
    editor.ended = once(editor.server, "exit");
    editor.complaints = "";
    editor.server.stderr.on("data", (text) => (editor.complaints += text));
    const lines = readline.createInterface(editor.server.stdout);
    const { value: address } = await lines[Symbol.asyncIterator]().next();
    assert.ok(address, editor.complaints);

    const page = (editor.page = await browser.newPage({
      viewport: { width: 1280, height: 800 },
      ...pageOptions,
    }));
    page.on("pageerror", (error) => editor.surprises.push(error.message));
    page.on("dialog", (dialog) => (editor.surprises.push(dialog.message()), dialog.dismiss()));
    page.on(
      "request",
      (request) => request.url().startsWith(new URL(address).origin) || editor.surprises.push(request.url()),
    );
    await page.goto(address);
    return editor;
  }

  async [Symbol.asyncDispose]() {
    await this.page.close();
    this.server.kill();
    const [status] = await this.ended;
    fs.rmSync(this.folder, { recursive: true });
    assert.equal(status, 0, this.complaints);
    assert.deepEqual(this.surprises, []);
  }

  write(name, text) {
    fs.mkdirSync(path.dirname(path.join(this.folder, name)), { recursive: true });
    fs.writeFileSync(path.join(this.folder, name), text);
  }
  read = (name) => fs.readFileSync(path.join(this.folder, name), "utf8");
  pqflow = (...words) => execFileSync(program, words, { cwd: this.folder, encoding: "utf8" });

  assertMicrosoftParses(name) {
    const env = { NODE_PATH: path.join(root, ".servers/lib/node_modules") };
    execFileSync(process.execPath, [path.join(root, "tests/e2e/parse_m.js"), name], {
      cwd: this.folder,
      env,
      encoding: "utf8",
    });
  }

  named = (role, name, within = this.page) => within.getByRole(role, { name, exact: true });
  get dialog() {
    return this.page.getByRole("dialog");
  }
  field = (label) => this.dialog.getByLabel(label, { exact: true }).last();
  query = (name) => this.named("option", name, this.named("listbox", "Queries"));
  step = (name) => this.named("option", name, this.named("listbox", "Applied steps"));
  click = (name) => this.named("button", name).click();
  ready = () => this.page.locator('.preview[aria-busy="false"]').waitFor();

  /** Clicks a toolbar's button, and then an item of each menu. */
  async menu(button, ...items) {
    if (button) await this.click(button);
    for (const item of items) await this.named("menuitem", item).click();
  }

  async selectColumns(...names) {
    await this.ready();
    for (const [index, name] of names.entries()) {
      await this.named("columnheader", name)
        .locator(".title > span")
        .click({ modifiers: index > 0 ? ["Control"] : [] });
    }
  }

  /** By label: the label of an option, a tick, or a text. */
  async fill(fields) {
    for (const [label, value] of Object.entries(fields)) {
      const field = this.field(label);
      if (typeof value === "boolean") await field.setChecked(value);
      else if (await field.evaluate((element) => element.tagName === "SELECT"))
        await field.selectOption({ label: value });
      else await field.fill(value);
    }
  }

  async submit(fields = {}, action = "OK") {
    await this.fill(fields);
    await this.named("button", action, this.dialog).click();
    await this.dialog.waitFor({ state: "detached" });
  }

  async save() {
    await this.click("Save");
    await this.page.getByText("Saved", { exact: true }).waitFor();
  }

  formula = () => this.named("textbox", "Formula").innerText();

  /** The header and the rows in view, with a bar between cells. */
  async rows(grid = "Preview") {
    await this.ready();
    await this.named("grid", grid).getByRole("columnheader").first().waitFor();
    return this.named("grid", grid).evaluate((element) =>
      [...element.querySelectorAll("[role=row]")].map((row) =>
        [...row.querySelectorAll("[role=gridcell], .title > span")].map((cell) => cell.textContent).join("|"),
      ),
    );
  }
}
