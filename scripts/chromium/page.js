// Functions that run inside the page. Each is serialised, so it can use nothing outside itself.

/**
 * @typedef {[number, number, number, number]} Box Left, top, right and bottom, in `viewBox` units.
 * @typedef {{ character: string, box: Box | null }} Glyph The box is null if it is not visible.
 * @typedef {{ name: string, box: Box, isClipped: boolean }} Shape
 * @typedef {{ texts: { glyphs: Glyph[], hasAllGlyphs: boolean }[], shapes: Shape[] }} Measurements
 */

/**
 * Gives the page railcheck's font fallback and the intrinsic size of the image. Returns that size,
 * or null if Chromium does not display the file as an SVG.
 */
export async function preparePage() {
  const root = document.documentElement;
  if (!(root instanceof SVGSVGElement) || document.querySelector("parsererror")) return null;
  root.pauseAnimations();
  root.setCurrentTime(0);
  const elements = [root, ...root.querySelectorAll("*")];
  const families = new Map(
    elements.map((element) => [element, getComputedStyle(element).fontFamily]),
  );
  for (const [element, list] of families) {
    if (!(element instanceof SVGElement || element instanceof HTMLElement)) continue;
    const isInherited = element.parentElement && families.get(element.parentElement) === list;
    const isDeclared = element.style.fontFamily || element.hasAttribute("font-family");
    const hasText =
      element.closest("text, foreignObject") !== null && !element.closest("defs, symbol");
    if (list === "monospace" || (isInherited && !isDeclared && !hasText)) continue;
    const isSans =
      /sans|arial|helvetica|verdana|tahoma|trebuchet|segoe ui(?! emoji)|calibri|roboto|ubuntu|lucida|system|gothic|yahei|pingfang/i.test(
        list,
      );
    const generic = /mono|courier|consolas|menlo/i.test(list) ? "Mono" : isSans ? "Sans" : "Serif";
    const available = list.replace(/\bsystem-ui\b/, "Arial");
    element.style.setProperty(
      "font-family",
      `${available}, "Liberation ${generic}", "DejaVu Sans"`,
      "important",
    );
  }
  const viewBox = root.viewBox.baseVal;
  const [width, height] = [root.width.baseVal, root.height.baseVal];
  const isFixed = [width, height].every(
    (length) => length.unitType !== SVGLength.SVG_LENGTHTYPE_PERCENTAGE,
  );
  const size = isFixed || !viewBox?.width ? { width: width.value, height: height.value } : viewBox;
  root.style.cssText += `;width:${size.width}px;height:${size.height}px;max-width:none;margin:0`;
  // Otherwise Chromium on Linux rounds glyph advances to whole pixels.
  root.style.textRendering = "geometricPrecision";
  root.getBoundingClientRect();
  await document.fonts.ready;
  return { width: Math.max(size.width, 1), height: Math.max(size.height, 1) };
}

/** Returns the {@link Measurements} of the page as JSON. Changes the page. */
export function measurePage() {
  const MAX_USE_EXPANSIONS = 20_000;
  /** A glyph is not visible if less than this fraction of its height is inside the clip. */
  const MIN_VISIBLE_HEIGHT_FRACTION = 0.5;
  /** Glyphs are measured at this size, because canvas rounds their bounds to pixels. */
  const REFERENCE_FONT_SIZE_PX = 512;
  const root = /** @type {SVGSVGElement} */ (document.querySelector("svg"));
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(1, 1).getContext("2d")
  );
  /** @type {Map<string, TextMetrics>} */
  const metricsCache = new Map();

  /** Replaces each `use` with a copy of its target, because its shadow tree is closed. */
  function expandUseElements() {
    const pending = [...root.querySelectorAll("use")];
    for (const use of pending) {
      const target = root.getElementById(use.href.baseVal.slice(1));
      if (!target || target.contains(use) || pending.length > MAX_USE_EXPANSIONS) continue;
      if (use.closest("defs, symbol, clipPath, mask, pattern, marker")) continue;
      const group = document.createElementNS(root.namespaceURI, "g");
      for (const { name, value } of use.attributes)
        group.setAttribute(name.replace(":", "-"), value);
      let copy = /** @type {Element} */ (target.cloneNode(true));
      if (target instanceof SVGSymbolElement || target instanceof SVGSVGElement) {
        const viewport = document.createElementNS(root.namespaceURI, "svg");
        for (const { name, value } of target.attributes) viewport.setAttribute(name, value);
        for (const name of ["width", "height"].filter((name) => use.hasAttribute(name))) {
          viewport.setAttribute(name, use.getAttribute(name) ?? "");
        }
        viewport.append(...copy.childNodes);
        copy = viewport;
      }
      const offset = document.createElementNS(root.namespaceURI, "g");
      offset.setAttribute("transform", `translate(${use.x.baseVal.value} ${use.y.baseVal.value})`);
      offset.append(copy);
      group.append(offset);
      use.after(group);
      pending.push(...offset.querySelectorAll("use"));
    }
  }

  /** @param {SVGGraphicsElement} element */
  function getScreenMatrix(element) {
    return DOMMatrix.fromMatrix(element.getScreenCTM() ?? undefined);
  }

  /** @param {number[]} box @param {DOMMatrix} matrix @returns {Box} */
  function transformBox([x0, y0, x1, y1], matrix) {
    const corners = [x0, x1].flatMap((x) => [y0, y1].map((y) => matrix.transformPoint({ x, y })));
    const [xs, ys] = [corners.map(({ x }) => x), corners.map(({ y }) => y)];
    return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
  }

  /** @param {DOMRect} rect @returns {Box} */
  function toBox({ x, y, width, height }) {
    return [x, y, x + width, y + height];
  }

  /** @param {Box} a @param {Box} b @returns {Box} */
  function intersectBoxes(a, b) {
    return [Math.max(a[0], b[0]), Math.max(a[1], b[1]), Math.min(a[2], b[2]), Math.min(a[3], b[3])];
  }

  /** @param {string} paint @param {string} opacity */
  function isPainted(paint, opacity) {
    return paint !== "none" && !/^rgba\(.*, 0\)$/.test(paint) && Number(opacity) > 0;
  }

  /**
   * `checkVisibility` is true inside an SVG group with `display: none`.
   * @param {Element | null} element
   * @returns {boolean}
   */
  function isDisplayed(element) {
    return (
      element === null ||
      (getComputedStyle(element).display !== "none" && isDisplayed(element.parentElement))
    );
  }

  /** @param {Element} element */
  function isVisible(element) {
    const style = getComputedStyle(element);
    const hasPaint =
      element instanceof SVGElement && !(element instanceof SVGForeignObjectElement)
        ? element instanceof SVGImageElement ||
          (isPainted(style.fill, style.fillOpacity) && !(element instanceof SVGLineElement)) ||
          (isPainted(style.stroke, style.strokeOpacity) && Number.parseFloat(style.strokeWidth) > 0)
        : isPainted(style.color, "1");
    return (
      hasPaint &&
      isDisplayed(element) &&
      element.checkVisibility({ opacityProperty: true, visibilityProperty: true }) &&
      !element.closest("defs, symbol, clipPath, mask, pattern, marker")
    );
  }

  /**
   * Returns the clip of `element` on the screen, and whether a clip path, mask or nested viewport
   * may remove more than that.
   * @param {Element} element
   */
  function findClip(element) {
    /** @type {Box} */
    let box = [-Infinity, -Infinity, Infinity, Infinity];
    let isClipped = false;
    for (let parent = element; parent !== root; parent = parent.parentElement ?? root) {
      const style = getComputedStyle(parent);
      const hidesOverflow = style.overflow !== "visible" && style.display !== "inline";
      if (
        hidesOverflow &&
        (parent instanceof HTMLElement || parent instanceof SVGForeignObjectElement)
      ) {
        box = intersectBoxes(box, toBox(parent.getBoundingClientRect()));
      }
      isClipped ||= style.clipPath !== "none" || style.maskImage !== "none";
      isClipped ||= parent instanceof SVGSVGElement;
    }
    return { box, isClipped };
  }

  /** @param {string} character @param {CSSStyleDeclaration} style */
  function measureCharacter(character, style) {
    const font = `${style.fontStyle} ${style.fontWeight} ${REFERENCE_FONT_SIZE_PX}px ${style.fontFamily}`;
    let metrics = metricsCache.get(font + character);
    if (metrics === undefined) {
      context.font = font;
      metrics = context.measureText(character);
      metricsCache.set(font + character, metrics);
    }
    return metrics;
  }

  /**
   * Returns the bounds of the outline of `character`, relative to the centre of its cell.
   * @param {string} character @param {CSSStyleDeclaration} style @param {number} advance
   * @param {boolean} isStretched
   */
  function measureOutline(character, style, advance, isStretched) {
    const metrics = measureCharacter(character, style);
    const scale = Number.parseFloat(style.fontSize) / REFERENCE_FONT_SIZE_PX;
    const scaleX = isStretched ? advance / metrics.width : scale;
    const baseline = (scale * (metrics.fontBoundingBoxAscent - metrics.fontBoundingBoxDescent)) / 2;
    return [
      -advance / 2 - scaleX * metrics.actualBoundingBoxLeft,
      baseline - scale * metrics.actualBoundingBoxAscent,
      -advance / 2 + scaleX * metrics.actualBoundingBoxRight,
      baseline + scale * metrics.actualBoundingBoxDescent,
    ];
  }

  /**
   * Iterates over the characters of the rendered text nodes in `element`, other than spaces.
   * @param {Element} element
   */
  function* iterateCharacters(element) {
    const walker = document.createTreeWalker(
      element,
      NodeFilter.SHOW_TEXT | NodeFilter.SHOW_CDATA_SECTION,
    );
    for (let node = walker.nextNode(); node; node = walker.nextNode()) {
      const [parent, range] = [node.parentElement ?? element, document.createRange()];
      range.selectNodeContents(node);
      const isRendered = range.getClientRects().length > 0 || parent.closest("textPath");
      if (!isRendered || parent.closest("text, foreignObject") !== element) continue;
      const [style, visible, clip] = [
        getComputedStyle(parent),
        isVisible(parent),
        findClip(parent),
      ];
      const source = node.nodeValue ?? "";
      for (const { 0: original, index } of source.matchAll(/\S/gu)) {
        const isCapitalized =
          style.textTransform === "capitalize" && !/[\p{L}\p{N}']/u.test(source[index - 1] ?? "");
        let character = style.textTransform === "lowercase" ? original.toLowerCase() : original;
        if (isCapitalized || style.textTransform === "uppercase")
          character = original.toUpperCase();
        range.setStart(node, index);
        range.setEnd(node, index + original.length);
        const rect = [...range.getClientRects()].at(-1);
        yield { character, style, parent, rect: visible ? rect : undefined, clip: clip.box };
      }
    }
  }

  /**
   * Returns the advance, rotation and cell of each character of `text` that is not a space.
   * @param {SVGTextElement} text
   */
  function listCharacterPlacements(text) {
    const placements = [];
    const spaces = /\s/u;
    const source = [...text.childNodes].map((node) => node.textContent).join("");
    const isPreserved = text.getNumberOfChars() === source.length;
    const rendered = isPreserved ? source : source.replace(/[ \t\r\n]+/g, " ").replace(/^ /, "");
    for (const { 0: character, index } of rendered.matchAll(/./gsu)) {
      if (spaces.test(character) || index >= text.getNumberOfChars()) continue;
      const [start, end] = [text.getStartPositionOfChar(index), text.getEndPositionOfChar(index)];
      const advance = Math.hypot(end.x - start.x, end.y - start.y);
      placements.push({
        advance,
        rotation: text.getRotationOfChar(index),
        cell: toBox(text.getExtentOfChar(index)),
        isAtOrigin: start.x === 0 && start.y === 0,
      });
    }
    return placements;
  }

  /** @param {SVGGraphicsElement} element A `text` or `foreignObject`. */
  function measureText(element) {
    const toScreen = getScreenMatrix(element);
    const fromScreen = toScreen.inverse();
    const isVertical = getComputedStyle(element).writingMode.startsWith("vertical");
    const isAxisAligned = Math.min(Math.abs(toScreen.a), Math.abs(toScreen.b)) < 1e-6;
    // `Range` does not report the cells of rotated or stretched glyphs exactly.
    const selector = "textPath, [rotate], [lengthAdjust=spacingAndGlyphs]";
    const hasGlyphTransforms = element.matches(selector) || element.querySelector(selector);
    const placements =
      element instanceof SVGTextElement && (hasGlyphTransforms || !isAxisAligned)
        ? listCharacterPlacements(element)
        : [];
    let hasAllGlyphs = true;
    const glyphs = [...iterateCharacters(element)].map(
      ({ character, style, parent, rect, clip }, index) => {
        // Chromium puts a character that is beyond its path at the origin.
        const isBeyondPath = placements[index]?.isAtOrigin && parent.closest("textPath");
        if (rect === undefined || isBeyondPath || Number.parseFloat(style.fontSize) === 0)
          return { character, box: null };
        const metrics = measureCharacter(character, style);
        const missing = measureCharacter("\u{10ffff}", style);
        hasAllGlyphs &&=
          metrics.width !== missing.width ||
          metrics.actualBoundingBoxDescent !== missing.actualBoundingBoxDescent ||
          metrics.actualBoundingBoxRight !== missing.actualBoundingBoxRight;
        const [x0, y0, x1, y1] = placements[index]?.cell ?? transformBox(toBox(rect), fromScreen);
        const nominalAdvance =
          (metrics.width * Number.parseFloat(style.fontSize)) / REFERENCE_FONT_SIZE_PX;
        const cellAdvance = isAxisAligned ? (isVertical ? y1 - y0 : x1 - x0) : nominalAdvance;
        const { advance, rotation } = placements[index] ?? {
          advance: cellAdvance,
          rotation: isVertical ? 90 : 0,
        };
        const isStretched = parent.closest("[textLength][lengthAdjust=spacingAndGlyphs]") !== null;
        const matrix = toScreen.translate((x0 + x1) / 2, (y0 + y1) / 2).rotate(rotation);
        const box = transformBox(measureOutline(character, style, advance, isStretched), matrix);
        const visible = intersectBoxes(box, clip);
        const isShown =
          visible[2] > visible[0] &&
          visible[3] - visible[1] >= MIN_VISIBLE_HEIGHT_FRACTION * (box[3] - box[1]);
        return { character, box: isShown ? transformBox(visible, toCanvas) : null };
      },
    );
    return { glyphs, hasAllGlyphs };
  }

  /** @param {SVGGraphicsElement} element */
  function measureShape(element) {
    const matrix = toCanvas.multiply(getScreenMatrix(element));
    const bounds = element.getBBox();
    const isEmpty =
      element instanceof SVGRectElement
        ? bounds.width * bounds.height === 0
        : bounds.width + bounds.height === 0;
    if (isEmpty || !isVisible(element) || element.closest("foreignObject")) return [];
    // The bounding box of a rotated outline is not the rotated bounding box.
    const isRotated = Math.min(Math.abs(matrix.a), Math.abs(matrix.b)) > 1e-6;
    const name = element.id ? `${element.localName}#${element.id}` : element.localName;
    return [
      {
        name,
        box: transformBox(toBox(bounds), matrix),
        isClipped: isRotated || findClip(element).isClipped,
      },
    ];
  }

  // At this size one user unit is one pixel, so that fonts are not scaled.
  const viewBox = root.viewBox.baseVal;
  if (viewBox?.width) root.style.cssText += `;width:${viewBox.width}px;height:${viewBox.height}px`;
  expandUseElements();
  const toCanvas = getScreenMatrix(root).inverse();
  /** @param {string} selector */
  const selectAll = (selector) =>
    [...root.querySelectorAll(selector)].filter((element) => element instanceof SVGGraphicsElement);
  return JSON.stringify({
    texts: selectAll("text, foreignObject").map(measureText),
    shapes: selectAll("path, rect, circle, ellipse, line, polygon, polyline, image").flatMap(
      measureShape,
    ),
  });
}
