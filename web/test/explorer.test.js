import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { inExplorer, open, shows, tour } from "./browser.js";
import { example, recordingOf } from "./evidence.js";

/**
 * @param {import("./browser.js").Page} page
 * @param {string} label
 * @param {string} text
 */
async function submit(page, label, text) {
  await page.getByLabel(label, { exact: true }).fill(text);
  await page.keyboard.press("Enter");
}

test("the dominator tree leads to an object, its elements, its referrers and its path", () =>
  inExplorer([recordingOf("dump-static-map")], async (page) => {
    await open(page, "Heap", "Dominator tree");
    await page.getByRole("treeitem").filter({ hasText: "Shipments" }).first().press("ArrowRight");
    const map = page.locator("[aria-level='2']").first();
    await shows(map, "Map");
    await page.reload();
    // A row has no rendered text until the browser has seen that it is in sight.
    const address = (await map.locator(".address").textContent()) ?? "";
    await map.press("Enter");
    await shows(page.locator(".figures"), address);

    const elements = page.getByRole("table", { name: /elements/i });
    await page.getByRole("button", { name: "Next" }).click();
    await shows(elements.locator("td:first-child"), /^101$/);
    await open(page, "Referrers");
    await shows(page.getByRole("table", { name: "Referrers" }), "Shipments");
    await open(page, "Contents");
    await shows(elements.locator("td:first-child"), /^1$/);
    const element = await elements.getByRole("link").first().innerText();
    await elements.getByRole("link").first().click();
    await shows(page.locator(".figures"), element);
    await open(page, "Path from a root");
    await page.getByRole("table", { name: /Path/ }).getByRole("link", { name: address }).click();
    await shows(page.locator(".figures"), address);

    await submit(page, "Address or static field", "<b>Nothing.here");
    await shows(page.getByRole("alert"), "<b>Nothing.here");
    await shows(page.locator(".figures"), address);
    await tour(page);
  }));

test("classes lead to their instances, and strings are found and stay text", () =>
  inExplorer([recordingOf("dump-static-map")], async (page) => {
    await open(page, "Heap", "Search");
    await submit(page, "Regular expression", "^java.lang.Thread$");
    await page.getByRole("link", { name: "java.lang.Thread" }).click();
    await page.getByRole("link", { name: /^0x/ }).first().click();
    await shows(page.getByRole("table", { name: "Fields" }), "contextClassLoader");
    await open(page, "Search", "Strings");
    await submit(page, "Text in the string", "<init>");
    await shows(page.locator("td"), "<init>");
  }));

test("an answer that takes time shows its progress, and a lost server is reported", () =>
  inExplorer([recordingOf("dump-static-map")], async (page) => {
    await page.route(/api\/heap\/children/, (route) =>
      route.fulfill({ status: 202, json: { doing: "indexing", share: 0.4 } }),
    );
    await open(page, "Heap", "Dominator tree");
    await shows(page.getByRole("status"), /Indexing.*40%/);
    await page.unrouteAll();
    await shows(page.getByRole("treeitem"), "Shipments");
    await page.route(/api\//, (route) => route.abort());
    await page.getByRole("treeitem").first().press("ArrowRight");
    await shows(page.getByRole("alert"), "does not answer");
  }));

test("events are filtered by thread and time", () =>
  inExplorer([recordingOf("flight-leak-origin")], async (page) => {
    await open(page, "Recording");
    await submit(page, "List events", "ThreadStart");
    const events = page.getByRole("table", { name: "jdk.ThreadStart" });
    const name = /work-queue-\d+/.exec(await events.innerText())?.[0];
    await submit(page, "Threads", `^${name}$`);
    await events.locator("tbody").nth(1).waitFor({ state: "detached" });
    await shows(events, String(name));
    await submit(page, "From", "soon");
    await shows(page.getByRole("alert"), "soon");
    await shows(events, String(name));
    await submit(page, "From", "5s");
    await events.waitFor({ state: "detached" });
  }));

test("zooming the timeline fetches that range", () =>
  inExplorer([recordingOf("finalizer-contended-lock")], async (page) => {
    await open(page, "Timeline");
    const [response] = await Promise.all([page.waitForResponse(/api\/timeline/), page.getByLabel("Zoom in").click()]);
    assert.ok(response.ok());
    const asked = new URL(response.url()).searchParams;
    assert.equal(Number(asked.get("from")), Number(/from=([^&]*)/.exec(page.url())?.[1]));
  }));

test("a failed upload says why and changes nothing; chosen and dropped files are added", () =>
  inExplorer([join(example, "threads-1.txt")], async (page) => {
    const chooser = page.locator("input[type=file]");
    await open(page, "Evidence");
    await chooser.setInputFiles({ name: "notes.txt", mimeType: "text/plain", buffer: Buffer.from("milk, eggs\n") });
    await shows(page.getByRole("alert"), /notes\.txt.*no evidence/);
    await page.reload();
    await shows(page.locator(".aside"), /^1 file$/);

    // Blank lines make it longer than one piece of an upload.
    const buffer = Buffer.concat([readFileSync(join(example, "threads-2.txt")), Buffer.alloc(5 << 20, "\n")]);
    await chooser.setInputFiles({ name: "threads-2.txt", mimeType: "text/plain", buffer });
    await shows(page.locator(".aside"), /^2 files$/);

    const dataTransfer = await page.evaluateHandle(
      (text) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([text], "threads-3.txt"));
        return transfer;
      },
      readFileSync(join(example, "threads-3.txt"), "utf8"),
    );
    await page.dispatchEvent("main", "drop", { dataTransfer });
    await shows(page.locator(".aside"), /^3 files$/);
    await open(page, "Verdict");
    await shows(page.locator(".root h3"), "210 work-queue-* threads");
  }));

test("a query is answered in pages, its text stays text, and it can be wrong or stopped", () =>
  inExplorer([recordingOf("dump-static-map")], async (page) => {
    /** @param {string} sql */
    const run = async (sql) => {
      await page.getByLabel("SQL").fill(sql);
      await page.keyboard.press("Control+Enter");
    };
    const cells = page.getByRole("table", { name: "Answer" }).locator("td");
    const numbers = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) ";
    await open(page, "Query");
    await page.locator("summary", { hasText: "heap_objects" }).click();
    await shows(page.locator("details[open] p"), "retained_bytes");
    await page.getByLabel("SQL").pressSequentially("1t");
    assert.equal(await page.getByLabel("SQL").inputValue(), "1t", "typing is no shortcut");

    await run(`${numbers} SELECT i, '<img src=x>' AS markup FROM n`);
    await shows(cells, "<img src=x>");
    await page.getByRole("button", { name: "Next" }).click();
    await shows(cells, /^200$/);
    await run("SELECT clas FROM heap_objects");
    await shows(page.getByRole("alert"), /line 1, column 8; did you mean class/);
    await run(`${numbers} SELECT max(i) FROM n`);
    await shows(page.getByRole("status"), "Running the query");
    await page.getByRole("button", { name: "Stop" }).click();
    await shows(page.getByRole("status"), "Stopped");

    await page.getByRole("link", { name: "Largest objects" }).click();
    await page.reload();
    const address = await cells.getByRole("link").first().innerText();
    await cells.getByRole("link").first().click();
    await shows(page.locator(".figures"), address);
  }));
