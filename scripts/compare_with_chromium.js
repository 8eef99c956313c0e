#!/usr/bin/env node
// Compares railcheck's geometry, visibility and raster of SVG files with Chromium's, and lists the
// worst disagreements. docs/other-tools.md describes the method.
// Usage: scripts/compare_with_chromium.js [--raster] [--top N] [--examples N] FILE_OR_DIRECTORY...

import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { compareFiles, TOLERANCE_PX } from "./chromium/compare.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    raster: { type: "boolean", default: false },
    examples: { type: "string", default: "2" },
    top: { type: "string", default: "20" },
  },
});

/** @param {string} path */
function listSvgFiles(path) {
  if (!statSync(path).isDirectory()) return [path];
  const names = readdirSync(path, { recursive: true, encoding: "utf8" });
  return names.filter((name) => name.endsWith(".svg")).map((name) => join(path, name));
}

/**
 * Prints the `values.top` rows with the highest scores.
 * @param {{ score: number, line: string }[]} rows
 */
function printWorstRows(rows) {
  rows.sort((a, b) => b.score - a.score);
  for (const { line } of rows.slice(0, Number(values.top))) console.log(`  ${line}`);
}

const results = await compareFiles(positionals.flatMap(listSvgFiles).sort(), values.raster);
const failures = results.filter((result) => result.error !== undefined);
const uncoveredCount = results.reduce((sum, result) => sum + result.uncoveredTextCount, 0);
console.log(`${results.length - failures.length} files compared, ${failures.length} not read`);
console.log(`${uncoveredCount} texts left out, because no bundled font has all their characters`);
printWorstRows(failures.map(({ path, error }) => ({ score: 0, line: `${path}: ${error}` })));

for (const kind of /** @type {const} */ (["texts", "shapes"])) {
  const rows = [];
  let [totalCount, failedCount] = [0, 0];
  for (const result of results) {
    const failed = result[kind].filter(({ distance }) => distance > TOLERANCE_PX);
    totalCount += result[kind].length;
    failedCount += failed.length;
    const worst = failed.sort((a, b) => b.distance - a.distance).slice(0, Number(values.examples));
    const heading = `${failed.length} of ${result[kind].length} in ${result.path}`;
    const line = [heading, ...worst.map(({ description }) => description)].join("\n    ");
    if (failed.length > 0) rows.push({ score: failed.length, line });
  }
  const percentage = (100 * (1 - failedCount / Math.max(totalCount, 1))).toFixed(2);
  console.log(
    `${kind}: ${totalCount - failedCount} of ${totalCount} (${percentage}%) within ${TOLERANCE_PX} px`,
  );
  printWorstRows(rows);
}

if (values.raster) {
  console.log("rasters: share of the area that differs");
  printWorstRows(
    results.map(({ path, rasterDifference }) => ({
      score: rasterDifference,
      line: `${(100 * rasterDifference).toFixed(2)}% ${path}`,
    })),
  );
}
