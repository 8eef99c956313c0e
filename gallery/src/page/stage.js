// Implements the stage of one gallery entry: pan, zoom, the slider, marks and the difference image.
// The page inlines this module in place of the import in page.js.

const MAX_ZOOM = 64;
const ZOOM_STEP = 1.5;
/** The margin around a focused box, in image pixels. */
const FOCUS_MARGIN = 60;
const DOUBLE_CLICK_ZOOM = 2;
/** The maximum scale of an image that is fitted to its pane. */
const MAX_FIT_SCALE = 1.5;
/** The scale that zooming can reach however large the image is. */
const MIN_REACHABLE_SCALE = 4;
/** The limit of one wheel event's delta, and the delta that zooms by a factor of e, in px. */
const MAX_WHEEL_DELTA = 40;
const WHEEL_DELTA_SCALE = 100;
/** A drag that starts within this distance of the divider moves it, in px. */
const DIVIDER_GRAB_DISTANCE = 20;
/** The maximum number of marks of one kind on an image. */
const MAX_MARKS = 1000;

/** Vermilion, blue and reddish purple, from Okabe and Ito's palette for colour-blind readers. */
const REMOVED_COLOR = [213, 94, 0];
const ADDED_COLOR = [0, 114, 178];
const MODIFIED_COLOR = [204, 121, 167];
/** The opacity of unchanged ink in the difference image. */
const UNCHANGED_OPACITY = 0.25;
/** The channel difference that is drawn at full intensity. Smaller ones are drawn lighter. */
const FULL_DIFFERENCE = 64;
/** A pixel is modified if its fainter side has at least this fraction of the other's contrast. */
const MODIFIED_CONTRAST_RATIO = 0.6;

/** @type {(selector: string, root?: ParentNode) => HTMLElement[]} */
export const queryAll = (selector, root = document) =>
  [...root.querySelectorAll(selector)].filter((node) => node instanceof HTMLElement);
/** @type {(text?: string) => number[]} */
export const parseNumbers = (text = "") => text.split(" ").map(Number);
/** @type {(value: number, min: number, max: number) => number} */
export const clamp = (value, min, max) => Math.min(Math.max(value, min), max);

/** @type {(element: HTMLElement, box: number[]) => void} */
const setBox = (element, box) => {
  for (const [i, name] of [..."ltwh"].entries())
    element.style.setProperty(`--${name}`, String(box[i]));
};

/** Returns the most frequent colour of a sample of `pixels`, which is taken as the background. */
const findBackground = (/** @type {Uint32Array} */ pixels) => {
  const SAMPLE_STRIDE = 97;
  /** @type {Map<number, number>} */
  const counts = new Map();
  for (let i = 0; i < pixels.length; i += SAMPLE_STRIDE)
    counts.set(pixels[i], (counts.get(pixels[i]) ?? 0) + 1);
  return [...counts].reduce((a, b) => (b[1] > a[1] ? b : a))[0];
};

/** @type {(a: number, b: number) => number} The largest channel difference of two packed colours. */
const measureDistance = (a, b) =>
  Math.max(
    Math.abs((a & 255) - (b & 255)),
    Math.abs(((a >> 8) & 255) - ((b >> 8) & 255)),
    Math.abs(((a >> 16) & 255) - ((b >> 16) & 255)),
  );

/**
 * Returns an image in which unchanged ink is grey. A changed pixel is removed or added ink,
 * according to the side on which it is farther from the background.
 * @param {ImageData[]} images The base and the head.
 */
function computeDifference(images) {
  const [base, head] = images.map((image) => new Uint32Array(image.data.buffer));
  const [baseBackground, headBackground] = [base, head].map(findBackground);
  const output = new ImageData(images[0].width, images[0].height);
  const black = [0, 0, 0];
  for (let i = 0; i < base.length; i++) {
    const before = measureDistance(base[i], baseBackground);
    const after = measureDistance(head[i], headBackground);
    const distance = measureDistance(base[i], head[i]);
    let color = before > after ? REMOVED_COLOR : ADDED_COLOR;
    let opacity = Math.sqrt(Math.min(distance / FULL_DIFFERENCE, 1));
    if (distance === 0) [color, opacity] = [black, (UNCHANGED_OPACITY * after) / 255];
    else if (Math.min(before, after) >= MODIFIED_CONTRAST_RATIO * Math.max(before, after))
      color = MODIFIED_COLOR;
    for (let channel = 0; channel < 3; channel++)
      output.data[4 * i + channel] = 255 + (color[channel] - 255) * opacity;
    output.data[4 * i + 3] = 255;
  }
  return output;
}

/** The images of an entry, and the pan and zoom state that they share. */
export class Stage {
  /** @param {HTMLElement} element */
  constructor(element) {
    this.element = element;
    this.pane = queryAll(".pane", element)[0];
    this.size = parseNumbers(element.dataset.size);
    this.x = 0;
    this.y = 0;
    this.zoom = 1;
    this.range = element.querySelector("input");
    this.images = [...element.querySelectorAll("img")];
    /** @type {Map<number, PointerEvent>} */
    this.pointers = new Map();
    this.isDraggingDivider = false;
    this.frameRequest = 0;

    for (const image of this.images) {
      image.onload = () => this.requestDifference();
      image.src = image.dataset.src ?? "";
    }
    new ResizeObserver(() => this.updateTransform()).observe(this.pane);
    this.addMarks();
    this.addListeners();
    this.updateTransform();
  }

  /** Marks the box of each edit and each new violation on the last image. */
  addMarks() {
    const [entry, pane] = [this.element.closest(".entry"), this.images.at(-1)?.parentElement];
    if (!entry || !pane) return;
    for (const [selector, tag] of [
      [".edits", "i"],
      [".appeared", "u"],
    ]) {
      for (const button of queryAll(`${selector} [data-box]`, entry).slice(0, MAX_MARKS)) {
        const mark = document.createElement(tag);
        mark.className = `positioned ${button.parentElement?.className}`;
        setBox(mark, parseNumbers(button.dataset.box));
        pane.append(mark);
      }
    }
  }

  addListeners() {
    const { element, pointers, range } = this;
    element.onpointerdown = (event) => {
      if (event.target === range || event.button !== 0) return;
      element.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, event);
      const { x, width } = this.pane.getBoundingClientRect();
      const distance = Math.abs(event.x - x - (width * (range?.valueAsNumber ?? 0)) / 100);
      this.isDraggingDivider =
        range !== null &&
        document.body.dataset.view === "slider" &&
        (this.zoom === 1 || distance <= DIVIDER_GRAB_DISTANCE);
    };
    element.onpointermove = (event) => this.handleDrag(event);
    element.onlostpointercapture = (event) => pointers.delete(event.pointerId);
    element.ondblclick = (event) => this.zoomBy(DOUBLE_CLICK_ZOOM, event);
    element.onwheel = (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      const delta = clamp(event.deltaY, -MAX_WHEEL_DELTA, MAX_WHEEL_DELTA);
      this.zoomBy(Math.exp(-delta / WHEEL_DELTA_SCALE), event);
    };
    if (range) range.oninput = () => this.setSplit(range.valueAsNumber);
  }

  /** Screen pixels per image pixel. */
  get scale() {
    const { clientWidth, clientHeight } = this.pane;
    return (
      this.zoom * Math.min(clientWidth / this.size[0], clientHeight / this.size[1], MAX_FIT_SCALE)
    );
  }

  updateTransform() {
    const { scale, element, pane } = this;
    if (!scale) return;
    /** @type {(center: number, size: number, viewportSize: number) => number} */
    const clampCenter = (center, size, viewportSize) => {
      const half = Math.min(viewportSize / scale, size) / 2;
      return clamp(center, half, size - half);
    };
    this.x = clampCenter(this.x, this.size[0], pane.clientWidth);
    this.y = clampCenter(this.y, this.size[1], pane.clientHeight);
    element.style.setProperty("--k", `${scale}px`);
    element.style.setProperty("--x", `${pane.clientWidth / 2 - this.x * scale}px`);
    element.style.setProperty("--y", `${pane.clientHeight / 2 - this.y * scale}px`);
    element.classList.toggle("zoomed", this.zoom > 1);
    this.requestDifference();
  }

  /** Redraws the difference image in the next frame, if it is shown. */
  requestDifference() {
    cancelAnimationFrame(this.frameRequest);
    if (document.body.dataset.view === "difference" && this.element.closest(".near"))
      this.frameRequest = requestAnimationFrame(() => this.drawDifference());
  }

  drawDifference() {
    const canvas = this.element.querySelector("canvas");
    const context = canvas?.getContext("2d", { willReadFrequently: true });
    const { pane, images, scale } = this;
    const isLoaded = images.every((image) => image.complete && image.naturalWidth > 0);
    if (!canvas || !context || !scale || !isLoaded) return;
    canvas.width = pane.clientWidth * devicePixelRatio;
    canvas.height = pane.clientHeight * devicePixelRatio;
    context.scale(devicePixelRatio, devicePixelRatio);
    context.fillStyle = getComputedStyle(pane).backgroundColor;
    const rasterize = (/** @type {HTMLImageElement} */ image) => {
      const [left, top, width, height] = [..."ltwh"].map(
        (name) => Number(image.style.getPropertyValue(`--${name}`)) * scale,
      );
      const x = pane.clientWidth / 2 - this.x * scale + left;
      const y = pane.clientHeight / 2 - this.y * scale + top;
      context.fillRect(0, 0, pane.clientWidth, pane.clientHeight);
      context.drawImage(image, x, y, width, height);
      return context.getImageData(0, 0, canvas.width, canvas.height);
    };
    context.putImageData(computeDifference(images.map(rasterize)), 0, 0);
    canvas.dataset.drawn = "";
  }

  /**
   * @param {number} factor
   * @param {MouseEvent} [pivot] The fixed point of the zoom; the pane's centre by default.
   */
  zoomBy(factor, pivot) {
    const before = this.scale;
    const maxZoom = Math.max(MAX_ZOOM, (MIN_REACHABLE_SCALE * this.zoom) / before);
    this.zoom = clamp(this.zoom * factor, 1, maxZoom);
    if (pivot) {
      const panes = queryAll(".pane", this.element).map((pane) => pane.getBoundingClientRect());
      const pane = panes.findLast((box) => pivot.x >= box.x && pivot.y >= box.y) ?? panes[0];
      const scaleDelta = 1 / before - 1 / this.scale;
      this.x += (pivot.x - pane.x - pane.width / 2) * scaleDelta;
      this.y += (pivot.y - pane.y - pane.height / 2) * scaleDelta;
    }
    this.updateTransform();
  }

  /** @type {(dx: number, dy: number) => void} Moves the viewport by screen pixels. */
  panBy(dx, dy) {
    this.x += dx / this.scale;
    this.y += dy / this.scale;
    this.updateTransform();
  }

  /** @param {string} key `+`, `-`, or `0` to fit. */
  handleZoomKey(key) {
    if (key === "0") this.element.classList.remove("focused");
    this.zoomBy({ "+": ZOOM_STEP, "-": 1 / ZOOM_STEP }[key] ?? 0);
  }

  /** @param {number[]} box Left, top, width and height. */
  focus(box) {
    const [left, top, width, height] = box;
    const { clientWidth, clientHeight } = this.pane;
    setBox(this.element, box);
    this.element.classList.add("focused");
    [this.x, this.y] = [left + width / 2, top + height / 2];
    const targetScale = Math.min(
      clientWidth / (width + 2 * FOCUS_MARGIN),
      clientHeight / (height + 2 * FOCUS_MARGIN),
    );
    this.zoomBy(targetScale / this.scale);
    this.element.scrollIntoView({ block: "nearest" });
  }

  /** @param {number} percent */
  setSplit(percent) {
    this.element.style.setProperty("--split", `${percent}%`);
    if (this.range) this.range.valueAsNumber = percent;
  }

  /** Two pointers pinch-zoom. One pointer pans or moves the divider. */
  handleDrag(/** @type {PointerEvent} */ event) {
    const last = this.pointers.get(event.pointerId);
    if (!last) return;
    this.pointers.set(event.pointerId, event);
    const other = [...this.pointers.values()].find((pointer) => pointer !== event);
    if (other) {
      /** @type {(pointer: PointerEvent) => number} */
      const measurePinchDistance = (pointer) =>
        Math.hypot(pointer.x - other.x, pointer.y - other.y) || 1;
      this.zoomBy(measurePinchDistance(event) / measurePinchDistance(last), other);
    } else if (this.isDraggingDivider) {
      const box = this.pane.getBoundingClientRect();
      this.setSplit(clamp((100 * (event.x - box.x)) / box.width, 0, 100));
    } else {
      this.panBy(last.x - event.x, last.y - event.y);
    }
  }
}
