// Runs in the page. Gives its address, and HTML that holds only what a person would see, with the page's metadata.
(limit) => {
  const copy = document.implementation.createHTMLDocument();
  const DROPPED = new Set(["script", "style", "noscript", "template", "iframe", "object", "embed"]);
  const numbers = (text) => (text.match(/-?[\d.]+/g) || []).map(Number);
  const isMetadata = (element) =>
    element.matches("head, head title, base, link[rel~=canonical], meta[name], meta[property], meta[itemprop]") ||
    element.matches('script[type="application/ld+json" i]');

  // Whether the element hides all that is inside it.
  const conceals = (element, style) => {
    if (style.display === "none" || style.contentVisibility === "hidden" || Number(style.opacity) < 0.05) return true;
    if (style.display === "contents" || element === document.body || element === document.documentElement) return false;
    const box = element.getBoundingClientRect();
    if (box.width <= 1 && (style.overflowX !== "visible" || style.transform !== "none")) return true;
    if (box.height <= 1 && style.overflowY !== "visible") return true;
    if (/^(inset\((50|100)%|circle\(0)/.test(style.clipPath)) return true;
    const [top, right, bottom, left] = numbers(style.clip);
    return /absolute|fixed/.test(style.position) && (right - left <= 1 || bottom - top <= 1);
  };

  // The plain colour behind an element's text, or null where a picture or another layer may be.
  const backdrop = (element) => {
    for (let at = element; at; at = at.parentElement || at.getRootNode().host) {
      const style = getComputedStyle(at);
      if (style.backgroundImage !== "none") return null;
      const [red, green, blue, alpha = 1] = numbers(style.backgroundColor);
      if (alpha > 0) return alpha === 1 && style.backgroundColor.startsWith("rgb") ? [red, green, blue] : null;
      if (/absolute|fixed/.test(style.position)) return null;
    }
    return getComputedStyle(document.documentElement).colorScheme === "dark" ? null : [255, 255, 255];
  };

  const range = document.createRange();
  const legible = (text, element, style) => {
    if (style.visibility !== "visible" || parseFloat(style.fontSize) < 3) return false;
    const ink = style.webkitTextFillColor;
    if (ink.startsWith("rgb") && !style.backgroundClip.includes("text") && style.textShadow === "none") {
      const [red, green, blue, alpha = 1] = numbers(ink);
      const behind = backdrop(element);
      if (alpha < 0.05 || (behind && [red, green, blue].every((part, i) => Math.abs(part - behind[i]) < 8))) return false;
    }
    range.selectNode(text);
    const box = range.getBoundingClientRect();
    if (!box.width && !box.height) return true; // not laid out, as in a closed <details>
    const offLeft = style.direction === "ltr" && box.right + scrollX <= 0;
    return !offLeft && box.bottom + scrollY > 0;
  };

  const children = (element) => {
    if (element.shadowRoot) return element.shadowRoot.childNodes;
    const slotted = element.localName === "slot" ? element.assignedNodes() : [];
    return slotted.length ? slotted : element.childNodes;
  };

  const visible = (element) => {
    if (isMetadata(element) && element !== document.head) return copy.importNode(element, true);
    const style = getComputedStyle(element);
    if (DROPPED.has(element.localName) || (element !== document.head && conceals(element, style))) return null;
    const kept = copy.importNode(element, false);
    // What is left is visible, whatever these say.
    for (const name of ["style", "hidden", "aria-hidden"]) kept.removeAttribute(name);
    for (const child of children(element)) {
      if (child.nodeType === Node.ELEMENT_NODE) kept.append(visible(child) || "");
      else if (child.nodeType === Node.TEXT_NODE && (!child.data.trim() || legible(child, element, style))) {
        kept.append(child.data);
      }
    }
    // With the styles gone, a crossed-out price would pass for the present one.
    if (style.textDecorationLine.includes("line-through") && !element.matches("s, del, strike, table, tbody, tr")) {
      const struck = copy.createElement("s");
      struck.append(...kept.childNodes);
      kept.append(struck);
    }
    return kept;
  };

  scrollTo(0, 0);
  for (const animation of document.getAnimations()) {
    if (animation.playbackRate && Number.isFinite(animation.effect?.getComputedTiming().endTime)) animation.finish();
  }
  const html = visible(document.documentElement)?.outerHTML ?? "";
  return [location.href, `<!doctype html>${html}`.slice(0, limit + 1)];
}
