// Browser tests of the diff page and the gallery index.

import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { railcheck, root, scratch, visit } from "./harness.js";

/** @typedef {import("playwright-core").Page} Page */

/** @type {(name: string, text: string) => void} */
const writeFile = (name, text) => {
  mkdirSync(dirname(join(scratch, name)), { recursive: true });
  writeFileSync(join(scratch, name), text);
};

/** @type {(id: string, left: number) => string} */
const formatNode = (id, left) =>
  `<g class="node"><title>${id}</title><rect x="${left}" y="80" width="60" height="40" fill="${id}"/></g>`;

/** Returns a Graphviz-style SVG with a blue node and a red one at `x`, both moved by `shift`. */
const createSvg = (/** @type {number} */ x, width = 600, extra = "", shift = 0) =>
  `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="300" viewBox="0 0 ${width} 300">
    <g class="graph">${formatNode("blue", 20 + shift)}${formatNode("red", x + shift)}</g>${extra}</svg>`;

const specialName = `<img src=x onerror=alert(1)> "#1" 50% ${"long_name_".repeat(8)}.svg`;
const activeContent = `<script>alert(2)</script><style>* { outline: 1px solid lime }</style><g id="search"/>`;
const heads = {
  "overlap.svg": createSvg(60),
  "moved.svg": createSvg(400),
  "wider.svg": createSvg(200, 800),
  "bytes.svg": createSvg(200, 600, "<!-- note -->"),
  "shifted.svg": createSvg(200, 600, "", 100).replace(
    "</g></svg>",
    `${formatNode("green", 500)}</g></svg>`,
  ),
  [specialName]: createSvg(210, 600, activeContent),
};
for (const [name, svg] of Object.entries(heads)) {
  writeFile(`base/${name}`, createSvg(200));
  writeFile(`head/${name}`, svg);
}
railcheck(["gallery", "diff", "base", "head", "out"], 1);

/** @type {(page: Page, name: string) => import("playwright-core").Locator} */
const locateEntry = (page, name) => page.locator(`[id="e-${name}"]`);
/** @type {(page: Page) => Promise<string[]>} */
const listVisibleNames = (page) => page.locator(".entry:visible h3").allTextContents();

/** @param {import("playwright-core").Locator} locator */
async function getBox(locator) {
  const bounds = await locator.boundingBox();
  assert.ok(bounds);
  return bounds;
}

/**
 * Samples the screen colours at `xPositions` along the row of nodes, in one pane of an entry.
 * @param {Page} page
 * @param {string} pane
 * @param {number[]} xPositions
 */
async function sampleColors(page, pane, xPositions, name = "moved.svg") {
  const image = locateEntry(page, name).locator(`.${pane} img`);
  await page.waitForFunction(() => [...document.images].every((image) => image.complete));
  const { x, y, width } = await getBox(image);
  const points = xPositions.map((position) => [
    x + (position * width) / 600,
    y + (100 * width) / 600,
  ]);
  const png = [...(await page.screenshot())];
  return page.evaluate(
    async ({ png, points }) => {
      const bitmap = await createImageBitmap(new Blob([new Uint8Array(png)]));
      const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d");
      context?.drawImage(bitmap, 0, 0);
      return points.map(([x, y]) => context?.getImageData(x, y, 1, 1).data.slice(0, 3).join());
    },
    { png, points },
  );
}

const [RED, WHITE] = ["255,0,0", "255,255,255"];
const [REMOVED_COLOR, ADDED_COLOR] = ["213,94,0", "0,114,178"];

/** @type {(name: string, callback: (page: Page) => Promise<void>) => void} */
const testMovedEntry = (name, callback) => {
  test(name, () =>
    visit("out/index.html", async (page) => {
      await page.locator("nav a", { hasText: "moved.svg" }).click();
      await locateEntry(page, "moved.svg").locator(".head img[src]").waitFor();
      await callback(page);
    }),
  );
};

testMovedEntry("side by side shows each image, and pans and zooms them together", async (page) => {
  assert.deepEqual(await sampleColors(page, "base", [230, 430]), [RED, WHITE]);
  assert.deepEqual(await sampleColors(page, "head", [230, 430]), [WHITE, RED]);
  const getImageBoxes = () =>
    Promise.all(
      [".base", ".head"].map((pane) =>
        getBox(locateEntry(page, "moved.svg").locator(`${pane} img`)),
      ),
    );
  const fitted = await getImageBoxes();
  await page.mouse.move(fitted[0].x + 300, fitted[0].y + 100);
  await page.keyboard.down("Control");
  await page.mouse.wheel(0, -100);
  await page.keyboard.up("Control");
  await locateEntry(page, "moved.svg").locator(".zoomed").waitFor();
  const zoomed = await getImageBoxes();
  await page.mouse.down();
  await page.mouse.move(fitted[0].x + 260, fitted[0].y + 100);
  await page.mouse.up();
  for (const [i, panned] of (await getImageBoxes()).entries()) {
    assert.ok(panned.width > 1.4 * fitted[i].width);
    assert.equal(Math.round(panned.x - zoomed[i].x), -40);
  }
  await page.keyboard.press("0");
  assert.deepEqual(await getImageBoxes(), fitted);
});

testMovedEntry("the slider has the base on its left and the head on its right", async (page) => {
  await page.getByRole("button", { name: "Slider" }).click();
  assert.deepEqual(await sampleColors(page, "base", [230, 430]), [RED, RED]);
  await locateEntry(page, "moved.svg").getByRole("slider").fill("100");
  assert.deepEqual(await sampleColors(page, "base", [230, 430]), [RED, WHITE]);
  const pane = await getBox(locateEntry(page, "moved.svg").locator(".base"));
  await page.mouse.move(pane.x + 300, pane.y + 150);
  await page.mouse.down();
  await page.mouse.move(pane.x + 5, pane.y + 150);
  assert.deepEqual(await sampleColors(page, "base", [230, 430]), [WHITE, RED]);
});

testMovedEntry("blink alternates between head and base", async (page) => {
  await page.keyboard.press("3");
  const head = locateEntry(page, "moved.svg").locator(".head");
  const sampleAt = async (/** @type {number} */ time) => {
    await head.evaluate((pane, time) => {
      const [blink] = pane.getAnimations();
      blink.pause();
      blink.currentTime = time;
    }, time);
    return sampleColors(page, "base", [230, 430]);
  };
  assert.deepEqual(await sampleAt(100), [WHITE, RED]);
  assert.deepEqual(await sampleAt(700), [RED, WHITE]);
});

testMovedEntry("removed and added ink have different colours", async (page) => {
  await page.keyboard.press("4");
  await locateEntry(page, "moved.svg").locator("canvas[data-drawn]").waitFor();
  const colors = await sampleColors(page, "base", [50, 230, 330, 430]);
  assert.deepEqual(colors, ["191,191,191", REMOVED_COLOR, WHITE, ADDED_COLOR]);
});

test("the difference view aligns the sides, and the edits view marks only the edit", () =>
  visit("out/index.html", async (page) => {
    const entry = locateEntry(page, "shifted.svg");
    await page.locator("nav a", { hasText: "shifted.svg" }).click();
    await page.keyboard.press("4");
    await entry.locator("canvas[data-drawn]").waitFor();
    const colors = await sampleColors(page, "head", [50, 150, 330, 530], "shifted.svg");
    assert.deepEqual(colors, [WHITE, "191,191,191", "191,191,191", ADDED_COLOR]);
    await page.keyboard.press("5");
    const [image, mark] = await Promise.all(
      [".head img", "i:visible"].map((part) => getBox(entry.locator(part))),
    );
    assert.equal(Math.round(((mark.x - image.x) * 600) / image.width), 500);
    assert.equal(await entry.locator("header p").textContent(), "Added node “green”");
  }));

testMovedEntry("the arrows pan while zoomed, and step through entries otherwise", async (page) => {
  const image = locateEntry(page, "moved.svg").locator(".head img");
  for (const key of "+++") await page.keyboard.press(key);
  const before = await getBox(image);
  for (const key of ["ArrowRight", "ArrowDown"]) await page.keyboard.press(key);
  const after = await getBox(image);
  assert.deepEqual([before.x - after.x, before.y - after.y].map(Math.round), [60, 60]);
  for (const key of ["0", "ArrowLeft"]) await page.keyboard.press(key);
  assert.notEqual(await page.locator(".entry[aria-current] h3").textContent(), "moved.svg");
});

testMovedEntry("the divider can be dragged while zoomed", async (page) => {
  const entry = locateEntry(page, "moved.svg");
  for (const key of "2++") await page.keyboard.press(key);
  const [pane, image] = await Promise.all(
    [".base .pane", ".base img"].map((part) => getBox(entry.locator(part))),
  );
  await page.mouse.move(pane.x + pane.width / 2, pane.y + 100);
  await page.mouse.down();
  await page.mouse.move(pane.x + pane.width / 4, pane.y + 100);
  assert.equal(Math.round(Number(await entry.getByRole("slider").inputValue())), 25);
  assert.deepEqual(await getBox(entry.locator(".base img")), image);
});

/** @type {(page: Page, name: string) => Promise<unknown>} */
const waitUntilAtTop = (page, name) =>
  page.waitForFunction((id) => {
    const entry = document.getElementById(id);
    const top = entry?.getBoundingClientRect().top ?? 0;
    return entry?.ariaCurrent && top > 40 && top < 110;
  }, `e-${name}`);

test("a link holds after a search, a reload and Back, and the view and theme persist", () =>
  visit("out/index.html", async (page) => {
    await page.fill("#search", "wider");
    await page.locator("nav a", { hasText: "wider.svg" }).click();
    for (const key of "2t") await page.keyboard.press(key);
    await page.fill("#search", "");
    await waitUntilAtTop(page, "wider.svg");
    await page.fill("#search", "bytes");
    await page.locator("nav a", { hasText: "bytes.svg" }).click();
    await page.goBack();
    await waitUntilAtTop(page, "wider.svg");
    await page.fill("#search", "wider");
    await page.reload();
    await waitUntilAtTop(page, "wider.svg");
    assert.equal(await page.getAttribute("body", "data-view"), "slider");
    assert.equal(await page.evaluate(() => document.documentElement.style.colorScheme), "dark");
  }));

test("a phone has an entry list that shows long names in full", () =>
  visit(
    "out/index.html",
    async (page) => {
      await page.getByRole("button", { name: "Entries" }).tap();
      const link = page.locator("nav a", { hasText: specialName });
      assert.ok(await link.evaluate((link) => link.scrollWidth <= link.clientWidth));
      await page.locator("nav a", { hasText: "wider.svg" }).tap();
      await waitUntilAtTop(page, "wider.svg");
      assert.ok(await page.isHidden("nav"));
    },
    { viewport: { width: 360, height: 740 }, hasTouch: true },
  ));

test("a click on a violation zooms to it", () =>
  visit("out/index.html", async (page) => {
    const overlap = locateEntry(page, "overlap.svg");
    await overlap.getByRole("button", { name: "node-overlap" }).click();
    const [pane, image, focus] = await Promise.all(
      [".head", ".head img", ".head .focus"].map((part) => getBox(overlap.locator(part))),
    );
    const scale = image.width / 600;
    assert.ok(image.width > 1.5 * pane.width);
    assert.ok(Math.abs((focus.x - image.x) / scale - 60) < 2);
    assert.ok(focus.x > pane.x && focus.x + focus.width < pane.x + pane.width);
  }));

test("images of different sizes have the same scale and origin", () =>
  visit("out/index.html", async (page) => {
    const wider = locateEntry(page, "wider.svg");
    await page.keyboard.press("2");
    await wider.locator(".stage").scrollIntoViewIfNeeded();
    await wider.locator(".head img[src]").waitFor();
    const base = await getBox(wider.locator(".base img"));
    const head = await getBox(wider.locator(".head img"));
    assert.deepEqual([base.x, base.y, base.height], [head.x, head.y, head.height]);
    assert.equal((head.width / base.width).toFixed(2), "1.33");
  }));

test("the filter and the search restrict the entries, and the keys step through them", () =>
  visit("out/index.html", async (page) => {
    const names = await listVisibleNames(page);
    assert.deepEqual([names[0], names.at(-1), names.length], ["overlap.svg", "bytes.svg", 6]);
    const current = () => page.locator(".entry[aria-current] h3").textContent();
    for (const key of "jjjk") await page.keyboard.press(key);
    assert.equal(await current(), names[1]);

    await page.selectOption("#filter", { label: "No visible change (1)" });
    assert.deepEqual(await listVisibleNames(page), ["bytes.svg"]);
    await page.selectOption("#filter", "violations");
    assert.deepEqual(await listVisibleNames(page), ["overlap.svg"]);
    await page.selectOption("#filter", "");

    await page.keyboard.press("/");
    await page.keyboard.type("CANVAS 800");
    assert.deepEqual(await listVisibleNames(page), ["wider.svg"]);
    assert.deepEqual(await page.locator("nav a:visible").allTextContents(), ["wider.svg"]);
    await page.keyboard.type("j");
    assert.ok(await page.getByText("Nothing matches.").isVisible());
  }));

test("names are escaped, each entry has a link, and SVG content cannot affect the page", () =>
  visit("out/index.html", async (page) => {
    await page.locator("nav a", { hasText: specialName }).click();
    await page.reload();
    const current = page.locator(".entry[aria-current]");
    assert.equal(await current.locator("h3").textContent(), specialName);
    await current.locator(".head img[src]").waitFor();
    assert.equal(await page.locator("#search").count(), 1);
    assert.equal(await page.evaluate(() => getComputedStyle(document.body).outlineStyle), "none");
  }));

test("the page uses the system colour scheme until toggled, and fits a 360 px viewport", () =>
  visit(
    "out/index.html",
    async (page) => {
      const getBackground = () =>
        page.evaluate(() => getComputedStyle(document.body).backgroundColor);
      assert.equal(await getBackground(), "rgb(20, 22, 26)");
      await page.keyboard.press("t");
      assert.equal(await getBackground(), "rgb(244, 245, 247)");
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
    },
    { colorScheme: "dark", viewport: { width: 360, height: 740 }, hasTouch: true },
  ));

test("of 500 entries, only those near the window are loaded, from files beside the page", () => {
  for (let i = 0; i < 500; i++) {
    writeFile(`many/base/${i}.svg`, createSvg(200));
    writeFile(`many/head/${i}.svg`, createSvg(300 + i / 4));
  }
  railcheck(["gallery", "diff", "many/base", "many/head", "many/out"], 1);
  return visit("many/out/index.html", async (page) => {
    await page.locator("nav a").last().click();
    await page.locator(".entry").last().locator(".head img[src]").waitFor();
    assert.equal(await page.locator(".entry").count(), 500);
    assert.ok((await page.locator("img").count()) < 50);
    await page.locator("nav a", { hasText: /^250\.svg/ }).click();
    await page.reload();
    await locateEntry(page, "250.svg").locator(".head img[src]").waitFor();
    await waitUntilAtTop(page, "250.svg");
  });
});

test("the index shows each map with its thumbnail and source, and searches its labels", () => {
  writeFile("warned.mmd", "%%metro titel: Typo\ngraph LR\n  a[Quantify zebra] --> b\n");
  writeFile("broken #1.mmd", "graph LR\n  a -->\n");
  writeFile("small #2.mmd", "graph LR\n  a --> b\n");
  const maps = ["broken #1.mmd", "small #2.mmd", "warned.mmd", join(root, "examples")];
  railcheck(["gallery", "build", ...maps, "--out-dir", "built"], 1);
  return visit("built/index.html", async (page) => {
    const [broken, small] = [0, 1].map((i) => page.locator(".entry").nth(i));
    assert.match(await broken.innerText(), /failed.*#1\.mmd:2:/s);
    await page.locator(".thumbnails a", { hasText: "small #2" }).click();
    await small
      .locator("img[src]")
      .evaluate((image) => /** @type {HTMLImageElement} */ (image).decode());
    await small.locator("summary").click();
    assert.match(await small.locator("pre").innerText(), /a --> b/);
    await page.fill("#search", "zebra");
    assert.deepEqual(await listVisibleNames(page), ["warned.svg"]);
    assert.equal(
      await page.locator(".warning.entry:visible header p").textContent(),
      "source warnings",
    );
    await page
      .locator(".thumbnails img:visible")
      .evaluate((image) => /** @type {HTMLImageElement} */ (image).decode());
  });
});
