// Implements navigation, view modes, filtering and keyboard shortcuts for the gallery pages.

import { clamp, parseNumbers, queryAll, Stage } from "./stage.js";

/** How far an entry must extend below the toolbar to count as visible, in px. */
const MIN_VISIBLE_HEIGHT = 20;
/** The distance that an arrow key pans, in px. */
const PAN_STEP = 60;

const entries = queryAll(".entry");
const links = queryAll("nav a");
const thumbnails = queryAll(".thumbnails a");
const views = queryAll("[data-show]");
const [contentsButton] = queryAll("#contents");
const search = /** @type {HTMLInputElement} */ (queryAll("#search")[0]);
const filter = /** @type {HTMLSelectElement} */ (queryAll("#filter")[0]);
/** @type {Map<Element, Stage>} */
const stages = new Map();
/** @type {HTMLElement | undefined} */
let current;
/** Whether the selected entry stays at the top while others load. Any user input ends that. */
let isScrollPinned = false;

/** Reads or writes a setting. A sandboxed page has no storage, and then nothing persists. */
function accessSetting(/** @type {string} */ name, newValue = "") {
  try {
    if (newValue) localStorage.setItem(`railcheck-${name}`, newValue);
    return localStorage.getItem(`railcheck-${name}`) ?? "";
  } catch {
    return "";
  }
}

/** Returns the stage of `entry`. The first call creates it, which loads the images. */
function getStage(/** @type {Element | undefined} */ entry) {
  if (!entry) return undefined;
  const [element] = queryAll(".stage", entry);
  if (element && !stages.has(entry)) stages.set(entry, new Stage(element));
  return stages.get(entry);
}

/** Loads the body of an entry of a large review from the script beside the page. */
function loadEntry(/** @type {HTMLElement} */ entry) {
  const source = entry.dataset.script;
  if (!source || entry.querySelector("script")) return;
  const script = Object.assign(document.createElement("script"), { src: source });
  script.onload = script.onerror = () => {
    const missing = `<p class="note error">This entry needs the file ${source} beside the page.</p>`;
    entry.insertAdjacentHTML("beforeend", script.dataset.railcheckEntry ?? missing);
    script.remove();
    delete entry.dataset.script;
    getStage(entry);
  };
  entry.append(script);
}

function selectEntry(/** @type {HTMLElement | undefined} */ entry) {
  if (current) current.ariaCurrent = links[entries.indexOf(current)].ariaCurrent = null;
  current = entry;
  if (!entry) return;
  const link = links[entries.indexOf(entry)];
  entry.ariaCurrent = link.ariaCurrent = "true";
  link.scrollIntoView({ block: "nearest" });
}

function scrollToEntry(/** @type {HTMLElement} */ entry) {
  selectEntry(entry);
  entry.scrollIntoView();
  isScrollPinned = true;
}

function isInViewport(/** @type {HTMLElement} */ entry) {
  const box = entry.getBoundingClientRect();
  return (
    box.bottom > queryAll(".bar")[0].offsetHeight + MIN_VISIBLE_HEIGHT && box.top < innerHeight
  );
}

/** Returns the selected entry if it is in the viewport, and otherwise the first one that is. */
const getActiveEntry = () =>
  current && isInViewport(current) ? current : queryAll(".entry.near").find(isInViewport);

function moveSelection(/** @type {number} */ offset) {
  const matching = entries.filter((entry) => !entry.hidden);
  const activeEntry = getActiveEntry();
  const index = activeEntry
    ? matching.indexOf(activeEntry) + (activeEntry === current ? offset : 0)
    : 0;
  const nextEntry = matching[clamp(index, 0, matching.length - 1)];
  if (!nextEntry) return;
  history.replaceState(null, "", `#${nextEntry.id}`);
  scrollToEntry(nextEntry);
}

function setView(/** @type {HTMLElement | undefined} */ selectedView) {
  if (!selectedView) return;
  // Entries change height with the view, so the scroll position is adjusted to the active entry.
  const entry = getActiveEntry();
  const getTop = () => entry?.getBoundingClientRect().top ?? 0;
  const before = getTop();
  document.body.dataset.view = selectedView.dataset.show;
  accessSetting("view", selectedView.dataset.show);
  for (const view of views) view.ariaPressed = String(view === selectedView);
  scrollBy(0, getTop() - before);
  for (const stage of stages.values()) stage.requestDifference();
}

function switchTheme() {
  const { style } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  style.colorScheme = (style.colorScheme || system) === "dark" ? "light" : "dark";
  accessSetting("theme", style.colorScheme);
  for (const stage of stages.values()) stage.requestDifference();
}

function applyFilter() {
  const searchTerms = search.value.toLowerCase().split(/\s+/);
  for (const [i, entry] of entries.entries()) {
    const text = queryAll("h3, h3 + p, ul", entry).map((part) => part.textContent);
    const haystack = [entry.dataset.keywords, ...text].join(" ").toLowerCase();
    const categories = ["", entry.parentElement?.dataset.section];
    if (entry.matches(".error, .warning, .improved")) categories.push("violations");
    const isMatch =
      categories.includes(filter.value) && searchTerms.every((term) => haystack.includes(term));
    for (const element of [entry, links[i], thumbnails[i]]) if (element) element.hidden = !isMatch;
  }
  for (const section of queryAll("nav > section, main > [data-section]")) {
    section.hidden = queryAll(":scope > :not(h2, [hidden])", section).length === 0;
  }
  queryAll("#no-matches")[0].hidden = entries.some((entry) => !entry.hidden);
  if (current && !current.hidden) scrollToEntry(current);
  else scrollTo(0, 0);
}

/** Shows the entry that the URL names, and clears a search or filter that hides it. */
function showLinkedEntry() {
  const entry = entries.find((entry) => `#${entry.id}` === location.hash);
  selectEntry(entry);
  if (entry?.hidden) {
    search.value = filter.value = "";
    applyFilter();
  }
  if (entry) scrollToEntry(entry);
  else scrollTo(0, 0);
}

function showContents(/** @type {boolean} */ isShown) {
  contentsButton.ariaExpanded = String(isShown);
  document.body.classList.toggle("contents-open", isShown);
}

const createZoomAction = (/** @type {string} */ key) => () =>
  getStage(getActiveEntry())?.handleZoomKey(key);

/** @type {Record<string, (() => void) | undefined>} */
const keyBindings = {
  j: () => moveSelection(1),
  k: () => moveSelection(-1),
  ArrowRight: () => moveSelection(1),
  ArrowLeft: () => moveSelection(-1),
  Escape: () => showContents(false),
  t: switchTheme,
  "/": () => search.select(),
  "+": createZoomAction("+"),
  "=": createZoomAction("+"),
  "-": createZoomAction("-"),
  0: createZoomAction("0"),
  ...Object.fromEntries(views.map((view, i) => [i + 1, () => setView(view)])),
};

/** @type {Record<string, number[] | undefined>} */
const panDirections = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** Returns the action of `key`. The arrows pan the active entry while it is zoomed. */
function findKeyAction(/** @type {string} */ key) {
  const direction = panDirections[key];
  const stage = direction && getStage(getActiveEntry());
  if (!direction || !stage || stage.zoom === 1) return keyBindings[key];
  return () => stage.panBy(direction[0] * PAN_STEP, direction[1] * PAN_STEP);
}

window.onkeydown = (event) => {
  const { key, target } = event;
  if (target === search) {
    if (key === "Enter" || key === "Escape") search.blur();
    return;
  }
  const isHandledByTarget =
    key.startsWith("Arrow") && target instanceof HTMLElement && target.matches("input, select");
  const action = findKeyAction(key);
  if (!action || isHandledByTarget || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
};

const observer = new IntersectionObserver(
  (changes) => {
    for (const { target, isIntersecting } of changes) {
      target.classList.toggle("near", isIntersecting);
      if (!isIntersecting || !(target instanceof HTMLElement)) continue;
      loadEntry(target);
      getStage(target)?.requestDifference();
    }
  },
  { rootMargin: "100% 0px" },
);
for (const entry of entries) {
  observer.observe(entry);
  entry.onclick = ({ target }) => {
    selectEntry(entry);
    const { zoom, box } = (target instanceof Element && target.closest("button")?.dataset) || {};
    if (zoom) getStage(entry)?.handleZoomKey(zoom);
    if (box) getStage(entry)?.focus(parseNumbers(box));
  };
}
for (const view of views) view.onclick = () => setView(view);
for (const type of ["wheel", "pointerdown", "keydown"]) {
  addEventListener(type, () => (isScrollPinned = false), { capture: true, passive: true });
}
new ResizeObserver(() => isScrollPinned && current?.scrollIntoView()).observe(queryAll("main")[0]);
queryAll("#theme")[0].onclick = switchTheme;
contentsButton.onclick = () => showContents(contentsButton.ariaExpanded !== "true");
queryAll("nav")[0].onclick = () => showContents(false);
search.oninput = filter.onchange = applyFilter;
window.onhashchange = showLinkedEntry;

// A restored scroll offset refers to another entry once the view or the filter differs.
history.scrollRestoration = "manual";
document.documentElement.style.colorScheme = accessSetting("theme");
setView(views.find((view) => view.dataset.show === accessSetting("view")));
showLinkedEntry();
