// Evidence for the tests: recordings of the project's scenarios, and scratch folders.

import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const culprit = process.env.CULPRIT ?? join(root, "build", "culprit");
export const example = join(root, "examples", "thread-leak");

const scratch = mkdtempSync(join(tmpdir(), "culprit-page-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

const recordings = process.env.CULPRIT_RECORDINGS ?? scratchFolder();

export function scratchFolder() {
  return mkdtempSync(join(scratch, "test-"));
}

/** @param {string} scenario */
function find(scenario) {
  const toolchains = existsSync(recordings) ? readdirSync(recordings).sort() : [];
  return toolchains.map((toolchain) => join(recordings, toolchain, scenario)).find(existsSync);
}

/**
 * The folder of a scenario, which is recorded now unless CULPRIT_RECORDINGS holds it.
 * @param {string} scenario
 * @param {string[]} options for scenarios/run
 */
export function recordingOf(scenario, ...options) {
  if (!find(scenario)) {
    const command = ["--keep", recordings, "--record-only", "--only", scenario, ...options];
    const { status, stdout, stderr } = spawnSync(join(root, "scenarios", "run"), command, { encoding: "utf8" });
    if (status !== 0) throw new Error(`${scenario} could not be recorded:\n${stdout}${stderr}`);
  }
  return /** @type {string} */ (find(scenario));
}
