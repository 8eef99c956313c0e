// Matches railcheck's scene items with Chromium's elements, and measures how far apart they are.

import { execFileSync } from "node:child_process";
import { resolve } from "node:path";
import { measureInChromium, root } from "./browser.js";

/**
 * @typedef {import("./page.js").Box} Box
 * @typedef {{ text: string | null, box: Box, isGenerated: boolean }} Item
 * @typedef {{ distance: number, description: string }} Comparison The distance is infinite if only
 *   one side shows the element.
 */

/** Two boxes agree if no side differs by more than this. */
export const TOLERANCE_PX = 2;

/** @param {Box} a @param {Box} b */
function measureDistance(a, b) {
  return Math.max(...a.map((side, index) => Math.abs(side - b[index])));
}

/** @param {Box} inner @param {Box} outer */
function measureProtrusion(inner, outer) {
  return Math.max(
    0,
    outer[0] - inner[0],
    outer[1] - inner[1],
    inner[2] - outer[2],
    inner[3] - outer[3],
  );
}

/** @param {Box} a @param {Box} b @returns {Box} */
function uniteBoxes(a, b) {
  return [Math.min(a[0], b[0]), Math.min(a[1], b[1]), Math.max(a[2], b[2]), Math.max(a[3], b[3])];
}

/** @param {string} name @param {Box | undefined} actual @param {Box | undefined} expected */
function describeBoxes(name, actual, expected) {
  const [ours, theirs] = [actual, expected].map(
    (box) => box?.map((side) => side.toFixed(1)).join(" ") ?? "absent",
  );
  return `${name.slice(0, 40)}: railcheck ${ours}, Chromium ${theirs}`;
}

/**
 * Compares each of railcheck's lines with the same characters in Chromium. The distance of a text
 * element is that of its worst line.
 * @param {Item[]} items
 * @param {import("./page.js").Measurements["texts"]} texts
 */
function compareTexts(items, texts) {
  const lines = items.flatMap(({ text, box }) =>
    text === null ? [] : [{ text, box, characters: text.match(/\S/gu) ?? [], isMatched: false }],
  );
  /** @type {Comparison[]} */
  const comparisons = [];
  let uncoveredTextCount = 0;
  for (const { glyphs, hasAllGlyphs } of texts.filter(({ glyphs }) =>
    glyphs.some(({ box }) => box),
  )) {
    let worst = { distance: 0, description: "" };
    for (let start = 0; start < glyphs.length; ) {
      /** @type {{ line: (typeof lines)[number], expected: Box, distance: number } | undefined} */
      let best;
      for (const line of lines) {
        if (
          !line.characters.every(
            (character, index) => glyphs[start + index]?.character === character,
          )
        )
          continue;
        const boxes = glyphs
          .slice(start, start + line.characters.length)
          .flatMap(({ box }) => (box ? [box] : []));
        if (boxes.length === 0) continue;
        const expected = boxes.reduce(uniteBoxes);
        const distance = measureDistance(line.box, expected);
        const isTie = best !== undefined && distance === best.distance && best.line.isMatched;
        if (best === undefined || distance < best.distance || isTie)
          best = { line, expected, distance };
      }
      const { box } = glyphs[start];
      if (best === undefined && box && worst.distance < Infinity) {
        const rest = glyphs.slice(start).map(({ character }) => character);
        worst = { distance: Infinity, description: describeBoxes(rest.join(""), undefined, box) };
      } else if (best !== undefined) {
        const { line, expected, distance } = best;
        line.isMatched = true;
        if (distance > worst.distance)
          worst = { distance, description: describeBoxes(line.text, line.box, expected) };
      }
      start += best?.line.characters.length ?? 1;
    }
    if (hasAllGlyphs) comparisons.push(worst);
    else uncoveredTextCount += 1;
  }
  for (const { text, box } of lines.filter(({ isMatched }) => !isMatched)) {
    comparisons.push({ distance: Infinity, description: describeBoxes(text, box, undefined) });
  }
  return { texts: comparisons, uncoveredTextCount };
}

/**
 * Compares each of Chromium's shapes with the nearest item, and reports the items that match none.
 * Chromium gives only an upper bound for a clipped or rotated shape.
 * @param {Item[]} items
 * @param {import("./page.js").Shape[]} shapes
 * @returns {Comparison[]}
 */
function compareShapes(items, shapes) {
  const candidates = items.filter(({ text }) => text === null);
  const unmatched = new Set(candidates.filter(({ isGenerated }) => !isGenerated));
  const comparisons = shapes.flatMap(({ name, box, isClipped }) => {
    /** @type {{ distance: number, item?: Item }} */
    let nearest = { distance: Infinity };
    for (const item of candidates) {
      const distance = (isClipped ? measureProtrusion : measureDistance)(item.box, box);
      if (distance <= TOLERANCE_PX) unmatched.delete(item);
      if (distance < nearest.distance) nearest = { distance, item };
    }
    if (nearest.distance > TOLERANCE_PX && !isClipped) {
      // railcheck may split a path into an item for each subpath.
      const parts = candidates.filter((item) => measureProtrusion(item.box, box) <= TOLERANCE_PX);
      const union = parts
        .map((item) => item.box)
        .reduce(uniteBoxes, [Infinity, Infinity, -Infinity, -Infinity]);
      const distance = measureDistance(union, box);
      if (distance <= TOLERANCE_PX && name.startsWith("path")) {
        for (const item of parts) unmatched.delete(item);
        nearest = { distance };
      }
    }
    const description = describeBoxes(name, nearest.item?.box, box);
    return isClipped ? [] : [{ distance: nearest.distance, description }];
  });
  for (const { box } of unmatched) {
    comparisons.push({ distance: Infinity, description: describeBoxes("shape", box, undefined) });
  }
  return comparisons;
}

/**
 * Runs `import/examples/measure_svg.rs`, or the binary that `MEASURE_SVG` names.
 * @param {string[]} args
 * @returns {{ error?: string, items?: Item[], rasterDifference?: number }[]}
 */
function measureInRailcheck(args) {
  const cargoCommand =
    "cargo run --quiet --package railcheck-import --features raster --example measure_svg --";
  const [command, ...options] = process.env.MEASURE_SVG
    ? [process.env.MEASURE_SVG]
    : cargoCommand.split(" ");
  const output = execFileSync(command, [...options, ...args], {
    cwd: root,
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  return output
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

/**
 * Compares the SVG files at `paths`, and also their rasters if `comparesRasters`.
 * @param {string[]} paths
 * @param {boolean} comparesRasters
 */
export async function compareFiles(paths, comparesRasters) {
  const references = await measureInChromium(paths, comparesRasters);
  const scenes = measureInRailcheck(
    paths.flatMap((path, index) => [
      resolve(path),
      comparesRasters ? references[index].screenshotPath : "-",
    ]),
  );
  return paths.map((path, index) => {
    const [{ measurements }, scene] = [references[index], scenes[index]];
    const error = measurements === null ? "Chromium does not display it" : scene.error;
    const { texts = [], shapes = [] } = (error === undefined && measurements) || {};
    const items = (error === undefined && scene.items) || [];
    const rasterDifference = (error === undefined && scene.rasterDifference) || 0;
    return {
      path,
      error,
      rasterDifference,
      ...compareTexts(items, texts),
      shapes: compareShapes(items, shapes),
    };
  });
}
