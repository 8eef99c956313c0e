// A smoke test of each page in Firefox. Playwright needs a patched Firefox, so the installed one runs
// a copy of the page with a probe script, which reports through `dump()` on standard output.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { railcheck, root, scratch } from "./harness.js";

const TIMEOUT_MS = 120_000;
const RESULT_PREFIX = "probe result: ";

/**
 * Opens `file`, presses `key`, and waits until the JavaScript expression `condition` is true.
 * @param {string} file
 * @param {string} key
 * @param {string} condition
 */
async function assertInFirefox(file, key, condition) {
  const path = join(scratch, file);
  appendFileSync(
    path,
    `<script>
      const report = (result) => dump(${JSON.stringify(RESULT_PREFIX)} + result + "\\n");
      addEventListener("error", (event) => report(event.message));
      addEventListener("load", () => {
        document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "${key}", bubbles: true }));
        setInterval(() => (${condition}) && report("ok"), 100);
      });
    </script>`,
  );
  const profile = mkdtempSync(join(scratch, "profile-"));
  const preferences = { "browser.dom.window.dump.enabled": true, "network.dns.disabled": true };
  const lines = Object.entries(preferences).map(
    ([name, value]) => `user_pref("${name}", ${value});`,
  );
  writeFileSync(join(profile, "user.js"), lines.join("\n"));
  const args = ["--headless", "--offline", "--profile", profile, pathToFileURL(path).href];
  const firefox = spawn(process.env.FIREFOX ?? "firefox-esr", args, {
    stdio: ["ignore", "pipe", "ignore"],
    timeout: TIMEOUT_MS,
  });
  const closed = once(firefox, "close");
  let result = "no result";
  for await (const line of createInterface(firefox.stdout)) {
    if (!line.startsWith(RESULT_PREFIX)) continue;
    result = line.slice(RESULT_PREFIX.length);
    break;
  }
  firefox.stdout.resume();
  firefox.kill();
  await closed;
  assert.equal(result, "ok");
}

const source = readFileSync(join(root, "tests/fixtures/every_element_kind.mmd"), "utf8");
for (const [side, label] of Object.entries({ base: "BWA", head: "Bowtie" })) {
  writeFileSync(join(scratch, "map.mmd"), source.replace("BWA", label));
  railcheck(["gallery", "build", "map.mmd", "--out-dir", side]);
}

test("Firefox draws the difference view of a review", () => {
  railcheck(["gallery", "diff", "base", "head", "review"], 1);
  return assertInFirefox("review/index.html", "4", `document.querySelector("canvas[data-drawn]")`);
});

test("Firefox loads an image of the gallery index", () =>
  assertInFirefox("head/index.html", "0", `document.querySelector(".stage img").naturalWidth > 0`));

test("Firefox zooms the map page", () => {
  railcheck(["render", "map.mmd", "-o", "map.html"]);
  return assertInFirefox("map.html", "+", `document.querySelector("svg").viewBox.baseVal.x > 0`);
});
