import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { inReport, open, shows, tour } from "./browser.js";
import { example, recordingOf, scratchFolder } from "./evidence.js";

/** @param {import("./browser.js").Page} page */
function parametersOf(page) {
  return new URLSearchParams(page.url().split("?")[1]);
}

test("markup in thread names, frames and paths stays text", () => {
  const markup = "</script><img src=x onerror=alert(1)><!--";
  const folder = scratchFolder();
  for (const dump of [1, 2, 3]) {
    const text = readFileSync(join(example, `threads-${dump}.txt`), "utf8");
    const marked = text.replaceAll("work-queue", markup).replaceAll("WorkQueue.next", "<img>Queue.next");
    writeFileSync(join(folder, `<img src=x>${dump}.txt`), marked);
  }
  return inReport([folder], async (page) => {
    await shows(page.locator(".root h3"), "</script><img src=x onerror=alert(");
    await page.locator(".citation").first().click();
    await shows(page.locator(".cited"), markup);
    await tour(page, async () => assert.equal(await page.locator("img").count(), 0));
    await shows(page.locator("td"), "<img src=x>1.txt");
    await open(page, "Threads", "Stacks");
    await shows(page.locator(".stack li"), "<img>Queue.next");
  });
});

test("the content security policy allows only the page's own script, and no connection", () =>
  inReport([example], async (page) => {
    const policy = (await page.locator("meta[http-equiv=Content-Security-Policy]").getAttribute("content")) ?? "";
    assert.match(policy, /^default-src 'none'; script-src 'sha256-[^' ]+';.* connect-src 'none';/);
    assert.doesNotMatch(policy, /unsafe/);
  }));

test("a healthy process gets an all-clear with what was checked", () =>
  inReport([recordingOf("ok-queues-closed")], async (page) => {
    await shows(page.locator("h2"), "All clear");
    await shows(page.locator(".checked dt"), "thread-leak");
    assert.equal(await page.locator(".chain").count(), 0);
  }));

test("each process has its own sections, and a deadlock's cycle is marked", () =>
  inReport([example, recordingOf("deadlock-monitors")], async (page) => {
    await shows(page.locator(".first .flow"), "deadlock");
    await open(page, "Threads", "Wait-for graph");
    await shows(page.locator(".node.cycle"), "refunds");
    assert.equal(await page.locator(".edge.cycle").count(), 2);
    const other = page.getByLabel("Process").locator("option:not(:checked)");
    await page.getByLabel("Process").selectOption(await other.getAttribute("value"));
    await shows(page.locator("td"), "work-queue-*");
    await page.reload();
    await shows(page.locator("td"), "work-queue-*");
  }));

test("the keyboard alone opens a citation, copies, searches, zooms and changes the theme", () =>
  inReport(
    [example],
    async (page) => {
      /** @param {string} selector */
      const tabTo = async (selector) => {
        for (let presses = 0; (await page.locator(`${selector}:focus`).count()) === 0; presses++) {
          assert.ok(presses < 40, `Tab never reaches ${selector}`);
          await page.keyboard.press("Tab");
        }
      };
      /** @param {string[]} keys */
      const press = async (...keys) => {
        for (const key of keys) await page.keyboard.press(key);
      };
      await tabTo(".remedy .copy");
      await press("Enter");
      await shows(page.locator(".copy"), "Copied");
      assert.match(await page.evaluate(() => navigator.clipboard.readText()), /^Each `WorkQueue` starts a thread/);
      await tabTo(".citation");
      await press("Enter");
      await shows(page.locator(".cited"), "work-queue-1");

      await press("3", "]", "/");
      await page.keyboard.type("watchdog");
      await shows(page.getByRole("status"), /^1 thread /);
      await press("Tab", "Tab", "]");
      await tabTo(".flame");
      const frames = await page.locator(".frame").count();
      await press("ArrowDown", "ArrowDown", "Enter");
      assert.ok((await page.locator(".frame").count()) < frames);
      await press("Escape");
      assert.equal(await page.locator(".frame").count(), frames);

      await press("2");
      await tabTo(".lanes");
      await press("+");
      const from = Number(parametersOf(page).get("from"));
      await press("ArrowRight");
      assert.ok(Number(parametersOf(page).get("from")) > from);
      await press("0");
      assert.equal(parametersOf(page).get("from"), null);

      const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
      const light = await background();
      await press("t");
      assert.notEqual(await background(), light);
    },
    { permissions: ["clipboard-read", "clipboard-write"] },
  ));

test("dragging in one lane zooms them all, and Back undoes it", () =>
  inReport([recordingOf("finalizer-contended-lock")], async (page) => {
    await open(page, "Timeline");
    const pictures = () =>
      page
        .locator("canvas")
        .evaluateAll((all) => all.map((canvas) => /** @type {HTMLCanvasElement} */ (canvas).toDataURL()));
    const lane = page.locator(".u-over").first();
    await lane.waitFor();
    const before = await pictures();
    await lane.dragTo(lane, { sourcePosition: { x: 200, y: 40 }, targetPosition: { x: 500, y: 40 } });
    await page.waitForURL(/from=.*&to=/);
    assert.ok(before.length > 2);
    (await pictures()).forEach((picture, index) => assert.notEqual(picture, before[index]));
    await page.goBack();
    await page.getByRole("button", { name: "Reset zoom", disabled: true }).waitFor();
  }));

test("the list of threads draws only the rows in sight, and reaches the last", () =>
  inReport([example], async (page) => {
    await open(page, "Threads", "Across dumps");
    await page.getByLabel("Search names").fill("work-queue");
    // One of them ended before the last dump.
    await shows(page.getByRole("status"), "211 threads");
    assert.ok((await page.locator(".virtual a").count()) < 100);
    await page.locator(".virtual").press("End");
    await page.locator("[aria-posinset='211'] a").click();
    await shows(page.locator(".group .own"), "WorkQueue.next");
  }));

test("library frames are folded until asked for", () =>
  inReport([example], async (page) => {
    await open(page, "Threads", "Stacks");
    const group = page.locator(".group", { hasText: "FileInputStream.readBytes" });
    assert.doesNotMatch(await group.innerText(), /BufferedInputStream/);
    await group.getByRole("button", { name: "library frames" }).first().click();
    await shows(group.locator("li"), "BufferedInputStream");
  }));

test("the treemap drills down and back", () =>
  inReport([recordingOf("dump-static-map")], async (page) => {
    await open(page, "Heap");
    await shows(page.locator(".path"), "Shipments");
    await page.locator(".treemap a", { hasText: "Shipments" }).first().press("Enter");
    await shows(page.locator(".crumbs"), "Shipments");
    await page.keyboard.press("Escape");
    assert.doesNotMatch(await page.locator(".crumbs").innerText(), /Shipments/);
  }));

test("no view is wider than a phone", async () => {
  for (const scenario of ["finalizer-contended-lock", "dump-static-map", "flight-leak-origin"]) {
    await inReport(
      [recordingOf(scenario)],
      async (page) => {
        await page.locator(".citation").first().click();
        const fits = async () =>
          assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 375, page.url());
        assert.ok((await tour(page, fits)).length > 3);
      },
      { viewport: { width: 375, height: 700 } },
    );
  }
});

test("printing shows every section, in light colours", () =>
  inReport(
    [recordingOf("finalizer-contended-lock")],
    async (page) => {
      const sections = await page.locator(".sidebar nav a").count();
      await page.evaluate(() => dispatchEvent(new Event("beforeprint")));
      await page.emulateMedia({ media: "print" });
      assert.equal(await page.locator("h1:visible").count(), sections);
      for (const part of [".support .remedy", "canvas", ".frame", ".node", ".stack", ".history-row", ".column"]) {
        assert.ok(await page.locator(`#printout ${part}`).first().isVisible(), part);
      }
      assert.equal(await page.locator(".sidebar").isVisible(), false);
      const paper = await page
        .locator("#printout .card")
        .first()
        .evaluate((card) => getComputedStyle(card).backgroundColor);
      assert.equal(paper, "rgb(255, 255, 255)");
      const sheets = (await page.pdf()).toString("latin1").match(/\/Type \/Page\b/g) ?? [];
      assert.ok(sheets.length >= sections);
    },
    { colorScheme: "dark" },
  ));

test("a fleet shows each cause once, and leads to the instances that keep their sections", () => {
  const folder = scratchFolder();
  const dumps = [1, 2, 3].map((number) => readFileSync(join(example, `threads-${number}.txt`), "utf8")).join("");
  for (let pod = 10; pod < 35; pod++) {
    mkdirSync(join(folder, `pod-${pod}`));
    const own = dumps.replace(/("Reference Handler".* tid=0x)../g, `$1${pod}`);
    writeFileSync(join(folder, `pod-${pod}`, "threads.txt"), pod === 34 ? own.replace(/Server VM \(/g, "$&9") : own);
  }
  return inReport([folder], async (page) => {
    const spread = page.locator(".spread").first();
    await shows(spread, /^25 of 25 instances/);
    assert.equal(await page.locator(".chain").count(), 1);
    await spread.getByRole("button", { name: "and 19 more" }).click();
    await shows(spread, "pod-33");
    assert.equal(await spread.getByRole("link").count(), 20);
    await page.locator(".card", { hasText: "Unlike their peers" }).getByRole("link", { name: "pod-34" }).click();
    await shows(page.locator(".heading"), /Threads.*pod-34/);
  });
});
