// The five defining incidents, each followed from the verdict to its evidence.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { inReport, open, shows, tour } from "./browser.js";
import { recordingOf } from "./evidence.js";

/**
 * Opens a citation, and checks the marked line against the file that it names.
 * @param {import("./browser.js").Locator} step
 * @param {string} folder
 * @param {RegExp} quoted
 */
async function followCitation(step, folder, quoted) {
  const item = step.locator(".citations li").filter({ hasText: quoted }).first();
  await item.getByRole("button").click();
  const [file = "", line] = (await item.locator(".location").innerText()).split(":");
  assert.equal(await item.locator(".cited .line").innerText(), line);
  assert.match(await item.locator(".cited").innerText(), quoted);
  assert.match(readFileSync(join(folder, file), "utf8").split("\n")[Number(line) - 1] ?? "", quoted);
}

test("a thread leak leads to the growing family and its stack", () => {
  const folder = recordingOf("leak-replaced-queue");
  return inReport([folder], async (page) => {
    const root = page.locator(".first .root");
    await shows(root.locator("h3"), /work-queue-\*.*leaking/);
    await followCitation(root, folder, /WorkQueue\.next/);
    await open(page, "Threads");
    const totals = (await page.locator(".dump-bars > b").allInnerTexts()).map(Number);
    assert.ok(Number(totals.at(-1)) > Number(totals[0]), `${totals} should grow`);
    await page.getByRole("table", { name: "Families" }).getByRole("link", { name: "work-queue-*" }).click();
    await shows(page.locator(".group .own"), "WorkQueue.next");
    assert.ok(
      Number(await page.locator(".group .count").first().innerText()) > Number(totals[0]),
      "old and new share a card",
    );
    assert.ok(!(await tour(page)).some((url) => /heap|gc|recording/.test(url)), "sections without evidence are absent");
  });
});

test("a finalizer backlog leads from the lock to the queue and the collections", () => {
  const folder = recordingOf("finalizer-contended-lock");
  return inReport([folder], async (page) => {
    const chain = page.locator(".first");
    assert.deepEqual(await chain.locator(".flow a").allInnerTexts(), ["lock-convoy", "finalizer-backlog", "gc-thrash"]);
    await chain.getByRole("link", { name: "finalizer-backlog" }).click();
    await followCitation(chain.locator(".step").nth(1), folder, /GatewayClient\.finalize/);
    await open(page, "Threads", "Wait-for graph");
    await shows(page.locator(".edge-label"), "RouteTable");
    await page.locator(".node", { hasText: "Finalizer" }).click();
    await shows(page.locator(".group .own"), "GatewayClient.finalize");
    await open(page, "Garbage collection");
    const bars = (await page.locator(".column b").allInnerTexts()).map((text) => Number(text.replaceAll(",", "")));
    const pauses = await page.locator('dt:text-is("Pauses") + dd').innerText();
    assert.equal(
      bars.reduce((a, b) => a + b),
      Number(pauses.replaceAll(",", "")),
    );
    await tour(page);
  });
});

test("Go's OS threads lead to the system call", () => {
  const folder = recordingOf("go-threads-flock");
  return inReport([folder], async (page) => {
    const root = page.locator(".first .root");
    await shows(root.locator("h3"), /OS thread in syscall\.Flock/);
    await followCitation(root, folder, /journal\.go/);
    await root.locator(".culprits a[href]", { hasText: "Append" }).click();
    await shows(page.locator(".group"), "in a system call");
    await shows(page.locator(".stack .match"), "(*Journal).Append");
    await open(page, "Timeline");
    await shows(page.locator(".lane"), "OS threads");
    await tour(page);
  });
});

test("pinned virtual threads lead to the frame that pins", async (context) => {
  let folder;
  try {
    folder = recordingOf("flight-pin-monitor", "--jdk", "21");
  } catch (error) {
    // Debian 12 has no JDK with virtual threads.
    if (String(error).includes("jdk21 not found")) return context.skip("needs JDK 21; set JAVA_HOME_21");
    throw error;
  }
  await inReport([folder], async (page) => {
    const root = page.locator(".first .root");
    await shows(root.locator("h3"), /pin.*Basket\.reprice/i);
    await root.locator(".citation", { hasText: "Basket.reprice" }).first().click();
    await shows(root.locator(".cited"), "Basket.reprice");
    await open(page, "Recording", "Pinning");
    await page.getByLabel("Search frames").fill("reprice");
    await shows(page.locator(".frame.match"), "Basket.reprice");
    await tour(page);
  });
});

test("a slow safepoint leads to the wait in the log and on the timeline", () => {
  const folder = recordingOf("safepoint-counted-loop");
  return inReport([folder], async (page) => {
    const root = page.locator(".first .root");
    await shows(root.locator("h3"), "safepoint");
    await root.locator(".citation", { hasText: "gc.log" }).first().click();
    const line = Number(await root.locator(".cited .line").innerText());
    assert.match(readFileSync(join(folder, "gc.log"), "utf8").split("\n")[line - 1] ?? "", /safepoint|stopped/i);
    await open(page, "Timeline");
    await shows(page.locator(".lane"), "Time to safepoint");
    await page.locator(".flags").getByRole("link", { name: "slow-safepoint" }).click();
    await shows(page.locator(".step:focus"), "safepoint");
    await tour(page);
  });
});
