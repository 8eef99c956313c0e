// The interactive page, the driver in a host page, and the SVG as a browser renders it.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { railcheck, root, scratch, visit } from "./harness.js";

/** @typedef {import("playwright-core").Page} Page */

const mapPath = join(root, "tests/fixtures/every_element_kind.mmd");
railcheck(["render", mapPath, "-o", "map.html", "-o", "map.svg", "--auto-process"]);

/** @param {Page} page */
async function getViewBox(page) {
  const viewBox = await page.locator(".nf-metro-canvas svg").getAttribute("viewBox");
  return (viewBox ?? "").split(" ").map(Number);
}

/** @type {(page: Page, selector: string, property: string) => Promise<string>} */
const getStyle = (page, selector, property) =>
  page
    .locator(selector)
    .first()
    .evaluate((element, name) => getComputedStyle(element).getPropertyValue(name), property);

/** @param {string} id */
const getMarkerSelector = (id) => `.nf-metro-station[data-station-id="${id}"]`;

test("dragging pans, the wheel zooms within limits, and Reset restores the view", () =>
  visit("map.html", async (page) => {
    const initialViewBox = await getViewBox(page);
    await page.mouse.move(400, 300);
    await page.mouse.down();
    await page.mouse.move(300, 300, { steps: 3 });
    await page.mouse.up();
    const panned = await getViewBox(page);
    assert.ok(panned[0] > 20 && Math.abs(panned[1]) < 0.1 && panned[2] === initialViewBox[2]);
    await page.locator(".nf-metro-canvas svg").dispatchEvent("wheel", { deltaY: -9000 });
    assert.equal(Math.round(initialViewBox[2] / (await getViewBox(page))[2]), 30);
    await page.getByRole("button", { name: "Reset" }).click();
    assert.deepEqual(await getViewBox(page), initialViewBox);
  }));

test("the buttons and the keys zoom and pan", () =>
  visit("map.html", async (page) => {
    const initialViewBox = await getViewBox(page);
    const getZoom = async () => (initialViewBox[2] / (await getViewBox(page))[2]).toFixed(2);
    await page.keyboard.press("+");
    await page.getByRole("button", { name: "Zoom in" }).click();
    assert.equal(await getZoom(), "2.25");
    await page.getByRole("button", { name: "Zoom out" }).click();
    assert.equal(await getZoom(), "1.50");
    const [x] = await getViewBox(page);
    await page.keyboard.press("ArrowRight");
    assert.ok((await getViewBox(page))[0] > x + 10);
    await page.keyboard.press("0");
    assert.deepEqual(await getViewBox(page), initialViewBox);
  }));

test("Escape closes the dialog and keeps the line filter", () =>
  visit("map.html", async (page) => {
    await page.getByRole("button", { name: "Quality" }).click();
    await page.getByRole("button", { name: "Embed" }).click();
    await page.keyboard.press("Escape");
    assert.ok(await page.isHidden("dialog"));
    assert.equal(await getStyle(page, ".metro-line-dna", "opacity"), "0.05");
  }));

test("each snippet fits a 600 px column, and the wheel scrolls the host page", async () => {
  railcheck(["render", mapPath, "-o", "wide.html", "--x-spacing", "150"]);
  await visit("wide.html", async (page) => {
    await page.getByRole("button", { name: "Embed" }).click();
    for (const name of ["inline", "iframe", "svg"]) {
      const snippet = await page.inputValue(`[name=${name}]`);
      const column = `<div id="column" style="width: 600px; height: 3000px">${snippet}</div>`;
      writeFileSync(
        join(scratch, `${name}.html`),
        `<!DOCTYPE html><meta charset="utf-8">${column}`,
      );
    }
  });
  for (const name of ["inline", "iframe", "svg"]) {
    await visit(`${name}.html`, async (page) => {
      const host = name === "iframe" ? page.frameLocator("iframe") : page;
      const box = await host.locator("svg").boundingBox();
      assert.ok(box && box.width > 590 && box.width <= 600, `${name}: ${box?.width}`);
      assert.equal(await page.locator("#column").evaluate((column) => column.scrollWidth), 600);
      await page.mouse.move(300, 150);
      await page.mouse.wheel(0, 100);
      await page.waitForFunction(() => scrollY > 0);
    });
  }
});

test("a two-pointer pinch zooms", () =>
  visit("map.html", async (page) => {
    const [, , width] = await getViewBox(page);
    const svg = page.locator(".nf-metro-canvas svg");
    await svg.dispatchEvent("pointerdown", { pointerId: 1, clientX: 300, clientY: 300 });
    await svg.dispatchEvent("pointerdown", { pointerId: 2, clientX: 400, clientY: 300 });
    await svg.dispatchEvent("pointermove", { pointerId: 2, clientX: 500, clientY: 300 });
    assert.ok(Math.abs(width / (await getViewBox(page))[2] - 2) < 0.01);
  }));

test("a line's button isolates it, until a second click or Escape", () =>
  visit("map.html", async (page) => {
    const button = page.getByRole("button", { name: "Quality" });
    for (const undo of [() => button.click(), () => page.keyboard.press("Escape")]) {
      await button.click();
      assert.equal(await getStyle(page, ".metro-line-dna", "opacity"), "0.05");
      assert.equal(await getStyle(page, ".metro-line-qc", "opacity"), "1");
      assert.ok(await page.isHidden(getMarkerSelector("bwa")));
      assert.ok(await page.isHidden('.nf-metro-section-box[data-section-id="call"]'));
      assert.ok(await page.isVisible(getMarkerSelector("trim")));
      await undo();
      assert.equal(await getStyle(page, ".metro-line-dna", "opacity"), "1");
      assert.ok(await page.isVisible(getMarkerSelector("bwa")));
    }
  }));

test("a tooltip lists the station, its section and its lines", () =>
  visit("map.html", async (page) => {
    await page.hover(getMarkerSelector("bwa"));
    assert.equal(await page.textContent(".nf-metro-tip"), "BWA\nAnalysis\nDNA");
    await page.hover(getMarkerSelector("calls"), { force: true });
    assert.equal(await page.textContent(".nf-metro-tip"), "VCF Variants\nAnalysis\nDNA");
    await page.hover("h1");
    assert.ok(await page.isHidden(".nf-metro-tip"));
  }));

test("selectNode selects the station that matches a process name", () =>
  visit("map.html", async (page) => {
    assert.equal(await page.evaluate("nfMetroApi.getManifest().title"), "Every element kind");
    await page.evaluate('nfMetroApi.selectNode("PIPE:ALIGN:STAR_ALIGN")');
    const selected = page.locator(".nf-metro-station-selected");
    assert.equal(await selected.getAttribute("data-station-id"), "star");
    assert.equal(await getStyle(page, getMarkerSelector("bwa"), "opacity"), "0.2");
  }));

test("the inline snippet works in another page, where the plain wheel does not zoom", async () => {
  await visit("map.html", async (page) => {
    await page.getByRole("button", { name: "Embed" }).click();
    const snippet = await page.inputValue("[name=inline]");
    writeFileSync(join(scratch, "host.html"), `<!DOCTYPE html><meta charset="utf-8">${snippet}`);
  });
  await visit("host.html", async (page) => {
    const [initialViewBox, svg] = [await getViewBox(page), page.locator(".nf-metro-canvas svg")];
    await svg.dispatchEvent("wheel", { deltaY: -300 });
    assert.deepEqual(await getViewBox(page), initialViewBox);
    await svg.dispatchEvent("wheel", { deltaY: -300, ctrlKey: true });
    assert.ok((await getViewBox(page))[2] < initialViewBox[2]);
  });
});

test("a host page controls the SVG and overrides its colours", () => {
  const html = `<!DOCTYPE html><body style="--nfm-map-bg: rgb(1, 2, 3)">
    <div class="nf-metro-canvas">${readFileSync(join(scratch, "map.svg"))}</div>
    <script>${railcheck(["embed-script"])}
    attachMetroMap({ root: document.body }).highlightLine("rna");</script>`;
  writeFileSync(join(scratch, "custom_host.html"), html);
  return visit("custom_host.html", async (page) => {
    assert.equal(await getStyle(page, ".nf-metro-bg", "fill"), "rgb(1, 2, 3)");
    assert.ok(await page.isHidden(getMarkerSelector("bwa")));
  });
});

test("the SVG follows the viewer's colour scheme", () =>
  visit("map.svg", async (page) => {
    assert.equal(await getStyle(page, ".nf-metro-bg", "fill"), "rgb(245, 245, 245)");
    await page.emulateMedia({ colorScheme: "dark" });
    assert.equal(await getStyle(page, ".nf-metro-bg", "fill"), "rgb(43, 43, 43)");
  }));

test("embedded fonts load, and the animation advances", () => {
  railcheck([
    "render",
    mapPath,
    "-o",
    "animated.svg",
    "--embed-font",
    "--animate",
    "--title",
    "A ✓",
  ]);
  return visit("animated.svg", async (page) => {
    const states = "document.fonts.ready.then((fonts) => [...fonts].map((font) => font.status))";
    assert.deepEqual(await page.evaluate(states), ["loaded", "loaded"]);
    assert.equal(await getStyle(page, ".nf-metro-ball", "opacity"), "0.9");
    await page.waitForFunction(() => {
      const ball = document.querySelector(".nf-metro-ball");
      return ball && Number.parseFloat(getComputedStyle(ball).offsetDistance) > 1;
    });
  });
});

test("markup in a map is escaped", () => {
  const text = "</script><img src=x onerror=alert(1)>]]>";
  const escaped = [...text].map((character) => `#${character.codePointAt(0)};`).join("");
  const source = `%%metro line: l | ${text} | red\ngraph LR\na["${escaped}"] -->|l| b`;
  writeFileSync(join(scratch, "markup.mmd"), source);
  railcheck(["render", "markup.mmd", "-o", "markup.html", "--title", text]);
  return visit("markup.html", async (page) => {
    await page.hover(getMarkerSelector("a"));
    assert.ok((await page.textContent(".nf-metro-tip"))?.startsWith(text));
    assert.equal(await page.locator("img").count(), 0);
  });
});
