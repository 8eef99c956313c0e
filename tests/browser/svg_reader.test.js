// The SVG reader and the rasteriser agree with Chromium.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join, relative } from "node:path";
import { test } from "node:test";
import { root } from "../../scripts/chromium/browser.js";
import { compareFiles, TOLERANCE_PX } from "../../scripts/chromium/compare.js";

/** The share of a raster that may differ, because the two rasterisers anti-alias differently. */
const MAX_RASTER_DIFFERENCE = 0.005;

const paths = ["import/tests/fixtures/browser", "docs/defects"].flatMap((directory) =>
  readdirSync(join(root, directory))
    .filter((name) => name.endsWith(".svg"))
    .map((name) => join(root, directory, name)),
);

for (const { path, error, texts, shapes, rasterDifference } of await compareFiles(paths, true)) {
  test(`${relative(root, path)} has Chromium's geometry and pixels`, () => {
    assert.equal(error, undefined);
    assert.notEqual(texts.length + shapes.length, 0);
    const disagreements = [...texts, ...shapes].filter(({ distance }) => distance > TOLERANCE_PX);
    assert.deepEqual(disagreements, []);
    assert.ok(rasterDifference <= MAX_RASTER_DIFFERENCE, `${rasterDifference} of the area differs`);
  });
}
