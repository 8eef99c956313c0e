// Makes an inline railcheck SVG interactive: pan, zoom, a line filter and station tooltips.
// attachMetroMap({ root, lines, embed }), where `root` holds `.nf-metro-canvas` with the SVG in it
// and, optionally, `.nf-metro-legend`, `.nf-metro-tip`, and the buttons `.nf-metro-reset`,
// `.nf-metro-zoom-in` and `.nf-metro-zoom-out`.

/**
 * @typedef {{ id: string, label: string, color: string, style?: string }} MetroLine
 * @typedef {{ nodes: { id: string, patterns?: string[] }[], groups?: MetroLine[] }} MetroManifest
 * @typedef {{ x: number, y: number, width: number, height: number }} MetroView
 */

/** @param {{ root: HTMLElement, lines?: MetroLine[], embed?: unknown }} options */
// biome-ignore lint/correctness/noUnusedVariables: host pages call it
function attachMetroMap({ root, lines, embed }) {
  const STYLE = `
    .nf-metro-canvas svg { cursor: grab; user-select: none; outline-offset: -2px; }
    .nf-metro-canvas svg:focus:not(:focus-visible) { outline: none; }
    .nf-metro-grabbing .nf-metro-canvas svg { cursor: grabbing; }
    .nf-metro-filtering path[data-line-id]:not(.nf-metro-line-active) { opacity: 0.05; }
    .nf-metro-canvas .nf-metro-hidden { display: none; }
    .nf-metro-canvas .nf-metro-station-dim { opacity: 0.2; }
    .nf-metro-canvas .nf-metro-station-selected { filter: drop-shadow(0 0 4px #f5a623); }
    .nf-metro-legend button { display: flex; gap: 10px; align-items: center; text-align: left; }
    .nf-metro-tip { position: fixed; z-index: 10; padding: 6px 10px; border-radius: 6px;
      background: #111; color: #fff; white-space: pre; pointer-events: none; }
    .nf-metro-tip::first-line { font-weight: bold; }
    .nf-metro-tip:empty { display: none; }`;
  const MIN_ZOOM = 1 / 3;
  const MAX_ZOOM = 30;
  const ZOOM_STEP = 1.5;
  const PAN_STEP_FRACTION = 0.1; // Of the size of the view.
  const FIT_MARGIN_PX = 40;
  const TOOLTIP_OFFSET_PX = 14;
  const WHEEL_LINE_HEIGHT_PX = 30;
  const WHEEL_ZOOM_DISTANCE_PX = 500; // The scroll distance that changes the zoom by a factor of e.

  const svg = /** @type {SVGSVGElement} */ (root.querySelector(".nf-metro-canvas svg"));
  const tooltip = /** @type {HTMLElement | null} */ (root.querySelector(".nf-metro-tip"));
  /** @param {string} selector */
  const queryAll = (selector) =>
    /** @type {SVGGraphicsElement[]} */ ([...svg.querySelectorAll(selector)]);
  /** @type {MetroManifest | null} */
  const manifest = JSON.parse(svg.querySelector("#diagram-manifest")?.textContent ?? "null");
  const legendLines = lines ?? manifest?.groups ?? [];
  const markers = new Map(
    queryAll("[data-station-lines]").map((marker) => [marker.dataset.stationId, marker]),
  );
  const { x, y, width, height } = svg.viewBox.baseVal;
  const initialView = { x, y, width, height };
  /** @type {MetroView} */
  let view = initialView;
  /** @type {string | null} */
  let activeLine = null;

  /** @param {MetroView} newView */
  function setView(newView) {
    view = newView;
    svg.setAttribute("viewBox", `${view.x} ${view.y} ${view.width} ${view.height}`);
  }

  /** @param {{ clientX: number, clientY: number }} event */
  function toSvgPoint({ clientX, clientY }) {
    return new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM()?.inverse());
  }

  /**
   * @param {number} factor The requested change in magnification.
   * @param {DOMPoint} pivot The fixed point of the zoom, in SVG coordinates.
   */
  function zoomAt(factor, pivot) {
    const currentZoom = Math.min(initialView.width / view.width, initialView.height / view.height);
    const viewScale = currentZoom / Math.min(Math.max(currentZoom * factor, MIN_ZOOM), MAX_ZOOM);
    setView({
      x: pivot.x + (view.x - pivot.x) * viewScale,
      y: pivot.y + (view.y - pivot.y) * viewScale,
      width: view.width * viewScale,
      height: view.height * viewScale,
    });
  }

  /** @param {number} factor */
  function zoomAtCenter(factor) {
    zoomAt(factor, new DOMPoint(view.x + view.width / 2, view.y + view.height / 2));
  }

  /** @type {(stepsX: number, stepsY: number) => void} */
  function panBy(stepsX, stepsY) {
    const step = Math.max(view.width, view.height) * PAN_STEP_FRACTION;
    setView({ ...view, x: view.x + stepsX * step, y: view.y + stepsY * step });
  }

  /** @param {SVGGraphicsElement[]} elements */
  function fitViewTo(elements) {
    const boxes = elements.map((element) => element.getBBox()).filter((box) => box.width > 0);
    if (boxes.length === 0) return setView(initialView);
    const x = boxes.reduce((min, box) => Math.min(min, box.x), Infinity) - FIT_MARGIN_PX;
    const y = boxes.reduce((min, box) => Math.min(min, box.y), Infinity) - FIT_MARGIN_PX;
    const right = boxes.reduce((max, box) => Math.max(max, box.x + box.width), x) + FIT_MARGIN_PX;
    const bottom = boxes.reduce((max, box) => Math.max(max, box.y + box.height), y) + FIT_MARGIN_PX;
    setView({ x, y, width: right - x, height: bottom - y });
  }

  /** @param {string | null} line */
  function applyLineFilter(line) {
    activeLine = line;
    /** @param {string | undefined} lineIds */
    const excludesLine = (lineIds) => line !== null && !lineIds?.split(",").includes(line);
    const boxes = new Map(
      queryAll("[data-section-lines]").map((box) => [box.dataset.sectionId, box]),
    );
    root.classList.toggle("nf-metro-filtering", line !== null);
    for (const element of queryAll("[data-station-id], [data-section-id], [data-line-id]")) {
      const { stationId, sectionId, lineId } = element.dataset;
      let lineIds = lineId;
      if (stationId) lineIds = markers.get(stationId)?.dataset.stationLines;
      else if (sectionId) lineIds = boxes.get(sectionId)?.dataset.sectionLines;
      const isLinePath = element.matches("path[data-line-id]");
      element.classList.toggle("nf-metro-hidden", !isLinePath && excludesLine(lineIds));
      element.classList.toggle("nf-metro-line-active", isLinePath && lineId === line);
    }
    for (const [id, button] of buttons) button.ariaPressed = String(id === line);
  }

  /** @param {Set<string | undefined>} stations */
  function selectStations(stations) {
    root.classList.toggle("nf-metro-selecting", stations.size > 0);
    for (const element of queryAll("[data-station-id]")) {
      const isSelected = stations.has(element.dataset.stationId);
      const isMarker = element.matches("[data-station-lines]");
      element.classList.toggle("nf-metro-station-selected", isSelected && isMarker);
      element.classList.toggle("nf-metro-station-dim", stations.size > 0 && !isSelected);
    }
  }

  /** @param {string} id */
  function highlightLine(id) {
    applyLineFilter(id);
    fitViewTo(queryAll(".nf-metro-line-active, [data-station-id], [data-section-id]"));
  }

  function reset() {
    applyLineFilter(null);
    selectStations(new Set());
    setView(initialView);
  }

  /** @param {string} process */
  function selectNode(process) {
    /** @param {string} pattern */
    const matchesProcess = (pattern) => {
      try {
        return new RegExp(pattern, "i").test(process);
      } catch {
        return false; // A map's pattern may be invalid in JavaScript's regex syntax.
      }
    };
    const nodes = manifest?.nodes.filter((node) => node.patterns?.some(matchesProcess));
    selectStations(new Set(nodes?.map((node) => node.id)));
  }

  /** @param {MetroLine} line */
  function createLegendButton({ id, label, color, style }) {
    const swatch = document.createElement("span");
    swatch.className = "nf-metro-swatch";
    swatch.style.cssText = "flex: 0 0 24px; border-top: 4px solid";
    Object.assign(swatch.style, { borderTopColor: color, borderTopStyle: style ?? "solid" });
    const button = Object.assign(document.createElement("button"), { type: "button" });
    button.dataset.lineId = id;
    button.ariaPressed = "false";
    button.className = "nf-metro-chip";
    button.append(swatch, label);
    button.addEventListener("click", () => (activeLine === id ? reset() : highlightLine(id)));
    return button;
  }

  /** @param {DOMStringMap} marker A station without a label has its id in `stationLabel`. */
  function findVisibleLabel({ stationId = "", stationLabel = "" }) {
    if (stationLabel !== stationId) return stationLabel.replaceAll("\n", " ");
    const selector = `[data-station-id="${CSS.escape(stationId)}"]`;
    const texts = queryAll(`:is(${selector}, ${selector} *):is(text, [aria-label])`);
    return [...new Set(texts.map((text) => text.ariaLabel ?? text.textContent))].join(" ");
  }

  /** @param {PointerEvent} event */
  function updateTooltip(event) {
    if (!tooltip) return;
    const stationElement = /** @type {Element} */ (event.target).closest("[data-station-id]");
    const data = markers.get(stationElement?.getAttribute("data-station-id") ?? "")?.dataset;
    const stationLines = legendLines.filter((line) =>
      data?.stationLines?.split(",").includes(line.id),
    );
    const rows = [data && findVisibleLabel(data), data?.sectionName];
    tooltip.textContent = [...rows, ...stationLines.map((line) => line.label)]
      .filter(Boolean)
      .join("\n");
    tooltip.style.left = `${Math.min(event.clientX + TOOLTIP_OFFSET_PX, innerWidth - tooltip.offsetWidth)}px`;
    tooltip.style.top = `${Math.min(event.clientY + TOOLTIP_OFFSET_PX, innerHeight - tooltip.offsetHeight)}px`;
  }

  /** @type {Map<number, PointerEvent>} The latest event of each active pointer, by id. */
  const pointers = new Map();

  /** @param {PointerEvent} event One pointer pans; two pinch. */
  function handleDrag(event) {
    const previous = pointers.get(event.pointerId);
    if (!previous) return;
    pointers.set(event.pointerId, event);
    const [from, to] = [toSvgPoint(previous), toSvgPoint(event)];
    const otherPointer = [...pointers.values()].find((pointer) => pointer !== event);
    if (!otherPointer)
      return setView({ ...view, x: view.x + from.x - to.x, y: view.y + from.y - to.y });
    const pivot = toSvgPoint(otherPointer);
    /** @param {DOMPoint} point */
    const measureDistance = (point) => Math.hypot(point.x - pivot.x, point.y - pivot.y) || 1;
    zoomAt(measureDistance(to) / measureDistance(from), pivot);
  }

  /** @param {PointerEvent} event */
  function handlePointerButton(event) {
    if (event.type === "pointerdown" && event.button === 0) pointers.set(event.pointerId, event);
    else pointers.delete(event.pointerId);
    root.classList.toggle("nf-metro-grabbing", pointers.size > 0);
  }

  /** @param {WheelEvent} event When embedded, zooms only with Ctrl or Cmd held. */
  function handleWheel(event) {
    if (embed && !event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const pixels =
      event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE_HEIGHT_PX);
    zoomAt(Math.exp(-pixels / WHEEL_ZOOM_DISTANCE_PX), toSvgPoint(event));
  }

  /** @type {Record<string, (() => void) | undefined>} */
  const keyActions = {
    "+": () => zoomAtCenter(ZOOM_STEP),
    "=": () => zoomAtCenter(ZOOM_STEP),
    "-": () => zoomAtCenter(1 / ZOOM_STEP),
    0: () => setView(initialView),
    ArrowLeft: () => panBy(-1, 0),
    ArrowRight: () => panBy(1, 0),
    ArrowUp: () => panBy(0, -1),
    ArrowDown: () => panBy(0, 1),
  };

  /** @param {KeyboardEvent} event Keys other than Escape apply only while the map has the focus. */
  function handleKey(event) {
    const { key, target } = event;
    if (!(target instanceof Element) || event.ctrlKey || event.metaKey || event.altKey) return;
    if (document.querySelector("dialog[open]") || target.matches("input, textarea, select")) return;
    if (key === "Escape") return reset();
    const hasFocus = root.contains(target) || (!embed && target === document.body);
    if (!hasFocus || !keyActions[key]) return;
    event.preventDefault();
    keyActions[key]();
  }

  const buttons = new Map(legendLines.map((line) => [line.id, createLegendButton(line)]));
  root.querySelector(".nf-metro-legend")?.replaceChildren(...buttons.values());
  root.append(Object.assign(document.createElement("style"), { textContent: STYLE }));
  root.querySelector(".nf-metro-reset")?.addEventListener("click", reset);
  root.querySelector(".nf-metro-zoom-in")?.addEventListener("click", () => zoomAtCenter(ZOOM_STEP));
  root
    .querySelector(".nf-metro-zoom-out")
    ?.addEventListener("click", () => zoomAtCenter(1 / ZOOM_STEP));
  root.classList.toggle("nf-metro-embedded", Boolean(embed));
  // The browser would show the title as a second tooltip.
  const title = svg.querySelector(":scope > title");
  svg.ariaLabel ??= title?.textContent ?? null;
  title?.remove();
  svg.tabIndex = 0;
  svg.style.touchAction = embed ? "pan-y" : "none";
  svg.addEventListener("wheel", handleWheel, { passive: false });
  svg.addEventListener("pointerdown", handlePointerButton);
  svg.addEventListener("pointerdown", updateTooltip);
  svg.addEventListener("pointermove", updateTooltip);
  svg.addEventListener("mouseleave", () => tooltip?.replaceChildren());
  addEventListener("pointermove", handleDrag);
  addEventListener("pointerup", handlePointerButton);
  addEventListener("pointercancel", handlePointerButton);
  addEventListener("keydown", handleKey);

  return { highlightLine, clearHighlight: reset, reset, getManifest: () => manifest, selectNode };
}
