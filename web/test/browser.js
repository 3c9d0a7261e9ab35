// Opens reports and explorers in the installed Chromium. A test fails on any console error or unexpected request.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { culprit, scratchFolder } from "./evidence.js";

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {import("playwright-core").Locator} Locator */
/** @typedef {import("playwright-core").BrowserContextOptions} Options */
/** @typedef {(page: Page) => Promise<void>} Steps */

function findChromium() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const found = folders
    .flatMap((folder) => ["chromium", "chromium-browser"].map((name) => join(folder, name)))
    .find(existsSync);
  return process.env.CHROMIUM ?? found ?? assert.fail("chromium is not on PATH; install it, or set CHROMIUM");
}

/**
 * @param {string} url
 * @param {Options} options
 * @param {Steps} steps
 */
async function visit(url, options, steps) {
  const browser = await chromium.launch({ executablePath: findChromium(), args: ["--disable-gpu", "--disable-quic"] });
  try {
    const page = await browser.newPage({ viewport: { width: 1360, height: 850 }, ...options });
    // Only a limit on hanging: the host may be busy.
    page.setDefaultTimeout(60_000);
    /** @type {string[]} */
    const faults = [];
    /** @param {string} other */
    const isApi = (other) => url.startsWith("http") && other.startsWith(`${url}api/`);
    page.on("pageerror", (error) => faults.push(String(error)));
    page.on("console", (message) => {
      // Chromium logs each request that the server refuses, which some tests bring about.
      if (message.type() === "error" && !isApi(message.location().url)) faults.push(message.text());
    });
    page.on("request", (request) => {
      const other = request.url().replace(/#.*/, "");
      if (other !== url && !isApi(other)) faults.push(`a request for ${other}`);
    });
    await page.goto(url);
    await page.locator("main > .view").first().waitFor();
    await steps(page);
    assert.deepEqual(faults, []);
  } finally {
    await browser.close();
  }
}

/**
 * @param {string[]} paths
 * @param {Steps} steps
 * @param {Options} options
 */
export async function inReport(paths, steps, options = {}) {
  const file = join(scratchFolder(), "report.html");
  execFileSync(culprit, [...paths, "-o", file]);
  await visit(pathToFileURL(file).href, options, steps);
}

/**
 * @param {string[]} paths
 * @param {Steps} steps
 */
export async function inExplorer(paths, steps) {
  const server = spawn(culprit, ["serve", ...paths], { stdio: ["ignore", "pipe", "inherit"] });
  try {
    for await (const line of createInterface(server.stdout)) {
      const url = /http:\S+$/.exec(line)?.[0];
      if (url) return await visit(url, {}, steps);
    }
    assert.fail("the server ended without printing its URL");
  } finally {
    server.kill();
  }
}

/**
 * Waits until one of the elements shows the text.
 * @param {Locator} locator
 * @param {string | RegExp} text
 */
export async function shows(locator, text) {
  await locator.filter({ hasText: text }).first().waitFor();
}

/**
 * The view is drawn together with the link's mark, some time after the click.
 * @param {Locator} link
 */
async function follow(link) {
  await link.click();
  await link.and(link.page().locator("[aria-current]")).waitFor();
}

/**
 * Follows links of the navigation, such as `Threads` and then `Stacks`.
 * @param {Page} page
 * @param {string[]} titles
 */
export async function open(page, ...titles) {
  for (const name of titles) await follow(page.getByRole("navigation").getByRole("link", { name, exact: true }));
}

/**
 * Opens each view of each section, and gives their URLs.
 * @param {Page} page
 * @param {Steps} inEach
 */
export async function tour(page, inEach = async () => {}) {
  const visited = [];
  for (const section of await page.locator(".sidebar nav a").all()) {
    await follow(section);
    const tabs = await page.locator(".tabs a").all();
    for (const link of tabs.length > 0 ? tabs : [section]) {
      await follow(link);
      assert.notEqual(await page.locator("main > .view").innerText(), "", page.url());
      await inEach(page);
      visited.push(new URL(page.url()).hash);
    }
  }
  return visited;
}
