// Initialises the standalone page and its dialog of embed snippets.
{
  const EMBED_HEIGHT_PX = 520;

  /** @type {(selector: string) => HTMLElement} */
  const queryElement = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
  const root = queryElement(".nf-metro-app");
  const dialog = /** @type {HTMLDialogElement} */ (queryElement("dialog"));

  // Cloned before the driver mutates the DOM.
  const rootClone = /** @type {HTMLElement} */ (root.cloneNode(true));
  rootClone.querySelector(".nf-metro-embed-btn")?.remove();
  rootClone.style.height = `${EMBED_HEIGHT_PX}px`;

  const lines = JSON.parse(root.dataset.lines ?? "[]");
  const globalScope = /** @type {Window & { attachMetroMap?: (options: object) => object }} */ (
    window
  );
  const embed = window.parent !== window;
  Object.assign(window, { nfMetroApi: globalScope.attachMetroMap?.({ root, lines, embed }) });

  const buildSnippets = () => {
    const initScript = document.createElement("script");
    initScript.text = `{ const root = document.currentScript.previousElementSibling;
      attachMetroMap({ root, lines: JSON.parse(root.dataset.lines), embed: true }); }`;
    const iframe = Object.assign(document.createElement("iframe"), {
      src: location.protocol === "file:" ? location.pathname.split("/").pop() : location.href,
      title: document.title,
      width: "100%",
      height: String(EMBED_HEIGHT_PX),
    });
    iframe.style.border = "0";
    const svg = /** @type {SVGElement} */ (rootClone.querySelector("svg")?.cloneNode(true));
    Object.assign(svg.style, { maxWidth: "100%", height: "auto" });
    return new Map([
      ["inline", rootClone.outerHTML + initScript.outerHTML],
      ["iframe", iframe.outerHTML],
      ["svg", new XMLSerializer().serializeToString(svg)],
    ]);
  };

  queryElement(".nf-metro-embed-btn").addEventListener("click", () => {
    const snippets = buildSnippets();
    for (const field of dialog.querySelectorAll("textarea")) {
      field.value = snippets.get(field.name) ?? "";
      field.onclick = () => {
        field.select();
        // If clipboard access is denied, the text remains selected.
        navigator.clipboard?.writeText(field.value).catch(() => {});
      };
    }
    dialog.showModal();
  });
}
