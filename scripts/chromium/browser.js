// Measures SVG files in Chromium with railcheck's fonts, and caches the results.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { measurePage, preparePage } from "./page.js";

/** The root of the checkout. */
export const root = fileURLToPath(new URL("../..", import.meta.url));

const MAX_SCREENSHOT_SIZE_PX = 1000;
const cacheDirectory = process.env.CHROMIUM_CACHE ?? join(root, "target/chromium");
const executablePath =
  process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();

/** The families that resolve to each bundled font. */
const FONT_ALIASES = {
  "Liberation Sans": ["Arial", "Helvetica", "Helvetica Neue", "Arimo", "sans-serif", "sans"],
  "Liberation Serif": ["Times", "Times New Roman", "Times-Roman", "Tinos", "serif"],
  "Liberation Mono": ["Courier", "Courier New", "Cousine", "monospace"],
  "DejaVu Sans": ["Bitstream Vera Sans"],
};

/** Writes a fontconfig file that offers only the bundled fonts, and returns its path. */
function writeFontConfig() {
  const rules = Object.entries(FONT_ALIASES).flatMap(([font, aliases]) =>
    aliases.map(
      (alias) => `<match><test name="family"><string>${alias}</string></test>
        <edit name="family" binding="strong"><string>${font}</string></edit></match>`,
    ),
  );
  const path = join(cacheDirectory, "fonts.conf");
  writeFileSync(
    path,
    `<fontconfig><dir>${join(root, "diagram/fonts")}</dir><cachedir>${cacheDirectory}</cachedir>
      ${rules.join("")}</fontconfig>`,
  );
  return path;
}

/** Opens a page that runs no script of the file, and loads nothing but the file and data URLs. */
async function openPage() {
  const browser = await chromium.launch({
    executablePath,
    args: [
      "--font-render-hinting=none",
      "--enable-font-subpixel-positioning",
      "--disable-lcd-text",
    ],
    env: { ...process.env, FONTCONFIG_FILE: writeFontConfig() },
  });
  const page = await browser.newPage({ offline: true, javaScriptEnabled: false });
  await page.route("**/*", (route) => {
    const request = route.request();
    const isFile = request.url().startsWith("file:") && request.frame() === page.mainFrame();
    return isFile && request.isNavigationRequest() ? route.continue() : route.abort();
  });
  return { browser, page, session: await page.context().newCDPSession(page) };
}

/**
 * Returns, for each file, its measurements and the path of its screenshot.
 * @param {string[]} paths
 * @param {boolean} needsScreenshots
 */
export async function measureInChromium(paths, needsScreenshots) {
  mkdirSync(cacheDirectory, { recursive: true });
  const methodHash = createHash("sha256")
    .update(execFileSync(executablePath, ["--version"], { stdio: ["ignore", "pipe", "ignore"] }))
    .update(`${preparePage}${measurePage}${JSON.stringify(FONT_ALIASES)}`);
  const results = [];
  let connection;
  try {
    for (const path of paths) {
      const stem = join(cacheDirectory, methodHash.copy().update(readFileSync(path)).digest("hex"));
      const [jsonPath, screenshotPath] = [`${stem}.json`, `${stem}.png`];
      if (!existsSync(jsonPath) || (needsScreenshots && !existsSync(screenshotPath))) {
        connection ??= await openPage();
        const { page, session } = connection;
        await page.goto(pathToFileURL(resolve(path)).href);
        const size = await page.evaluate(preparePage);
        if (needsScreenshots) {
          const { width, height } = size ?? { width: 1, height: 1 };
          const scale = Math.min(1, MAX_SCREENSHOT_SIZE_PX / Math.max(width, height));
          const { data } = await session.send("Page.captureScreenshot", {
            clip: { x: 0, y: 0, width, height, scale },
            captureBeyondViewport: true,
          });
          writeFileSync(screenshotPath, Buffer.from(data, "base64"));
        }
        writeFileSync(jsonPath, size === null ? "null" : await page.evaluate(measurePage));
      }
      /** @type {import("./page.js").Measurements | null} */
      const measurements = JSON.parse(readFileSync(jsonPath, "utf8"));
      results.push({ measurements, screenshotPath });
    }
  } finally {
    await connection?.browser.close();
  }
  return results;
}
