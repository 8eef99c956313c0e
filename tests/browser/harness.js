// Runs the built `railcheck`, and opens what it writes in Chromium.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** The root of the checkout. */
export const root = fileURLToPath(new URL("../..", import.meta.url));

/** A temporary directory that is removed after the last test of the file. */
export const scratch = mkdtempSync(join(tmpdir(), "railcheck-"));

const browser = await chromium.launch({
  executablePath:
    process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
});

after(async () => {
  await browser.close();
  rmSync(scratch, { recursive: true });
});

/**
 * Runs `railcheck` in the temporary directory, and asserts its exit status.
 * @param {string[]} args
 */
export function railcheck(args, expectedStatus = 0) {
  const binary = process.env.RAILCHECK ?? join(root, "target/debug/railcheck");
  const result = spawnSync(binary, args, { cwd: scratch, encoding: "utf8" });
  assert.equal(result.status, expectedStatus, result.stderr ?? String(result.error));
  return result.stdout;
}

/**
 * Opens `file` and passes the page to `callback`. Fails on any page error, console error or dialog, and on
 * any request outside the directory of `file`.
 * @param {string} file Relative to the temporary directory.
 * @param {(page: import("playwright-core").Page) => Promise<void>} callback
 * @param {import("playwright-core").BrowserContextOptions} options
 */
export async function visit(file, callback, options = {}) {
  const path = resolve(scratch, file);
  const allowedPrefixes = [`${pathToFileURL(dirname(path))}/`, "data:", "blob:"];
  const page = await browser.newPage({ offline: true, ...options });
  /** @type {string[]} */
  const errors = [];
  page.setDefaultTimeout(20_000);
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  page.on("dialog", (dialog) => {
    errors.push(`dialog: ${dialog.message()}`);
    dialog.dismiss();
  });
  page.on("request", (request) => {
    if (!allowedPrefixes.some((prefix) => request.url().startsWith(prefix)))
      errors.push(request.url());
  });
  try {
    await page.goto(pathToFileURL(path).href);
    await callback(page);
    assert.deepEqual(errors, []);
  } finally {
    await page.close();
  }
}
