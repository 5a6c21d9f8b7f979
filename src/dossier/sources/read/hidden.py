"""Removes what a person looking at a page would not see, judged from its markup and its own style sheets."""

import re
from collections import defaultdict
from collections.abc import Iterator

from cssselect import HTMLTranslator, SelectorError, parse
from lxml import etree
from lxml.html import HtmlElement

Style = dict[str, str]

_NEVER_SHOWN = (
    *("script", "style", "template", "title", "svg", "canvas", "iframe", "object", "audio", "video", "datalist"),
    *("noembed", "noframes", "annotation", "annotation-xml", "rp"),
)
# Class names that mean the same in all the common style sheets, which a saved page does not include.
_HIDING_CLASSES = frozenset(
    {"hidden", "d-none", "is-hidden", "invisible", "sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text"}
)
_SHOWN_WHEN_WIDE = re.compile(r"\b((sm|md|lg|xl):|d-(sm|md|lg|xl)-)(block|flex|grid|inline|table|visible|contents)")
_MAY_HIDE = re.compile(r"display|visibility|opacity|font-size|clip|text-indent|(left|top)\s*:\s*-\d{3}|color", re.I)
_PANEL = re.compile(r"tab-?(pane|content)|accordion|collaps|faq|\bslide(r|s)?\b|carousel|read-?more|expandable", re.I)
_SHUT = re.compile(r"menu|nav|modal|dialog|popup|dropdown|tooltip|cookie|consent|sr-only|visually-?hidden", re.I)
_ZERO = re.compile(r"(0+\.?0*|\.0+)[a-z%]*|[01]px")
_FAR_OFF = re.compile(r"-(999|\d{4,})(\.\d+)?[a-z]*")
_WINDOW_PIXELS = 1280
_COLOURS = {"white": "#fff", "#ffffff": "#fff", "rgb(255,255,255)": "#fff", "black": "#000", "#000000": "#000"}


def drop_hidden(root: HtmlElement) -> None:
    styles = _styles(root)
    plain_page = not root.xpath("//link[contains(@rel, 'stylesheet')] | //*[@bgcolor or @background] | //img")
    plain_page = plain_page and not any("background" in (sheet.text or "") for sheet in root.iter("style"))
    etree.strip_elements(root, *_NEVER_SHOWN, with_tail=False)
    targets = root.xpath("//@aria-controls | //@data-target | //@data-bs-target | //a[@data-toggle]/@href")
    controlled = {name.lstrip("#") for target in targets for name in target.split()}
    only_main = root.xpath("//main[count(//main) = 1][.//h1]")
    for element in list(root.iter(etree.Element)):
        # A page that hides all of itself does so only until its scripts have run.
        if element.tag in ("html", "body") or element in only_main:
            continue
        if (_is_hidden(element, styles) and not _opens(element, controlled)) or _blends_in(element, styles, plain_page):
            if element.tag in ("td", "th") and not _takes_no_room(element, styles.get(element, {})):
                element.text = None  # the cell still holds its column open
                del element[:]
            else:
                element.drop_tree()


def _opens(element: HtmlElement, controlled: set[str]) -> bool:
    """A tab, slide or accordion panel is a click away, like the inside of <details>. Menus and dialogs stay shut."""
    names = f"{element.get('class', '')} {element.get('role', '')}"
    if _SHUT.search(names) or element.tag in ("nav", "dialog") or element.xpath("ancestor::nav | ancestor::header"):
        return False
    if element.get("id") in controlled or element.get("role") == "tabpanel":
        return True
    return _PANEL.search(names) is not None and (element.getprevious() is not None or element.getnext() is not None)


def _takes_no_room(element: HtmlElement, style: Style) -> bool:
    if "display" in style:
        return style["display"] == "none"
    if (hidden := element.get("hidden")) is not None:
        # React streams finished parts of a page in hidden holders, and moves them into place at once.
        return hidden != "until-found" and not re.fullmatch(r"S:[0-9a-f]+", element.get("id", ""))
    classes = element.get("class", "")
    if not _HIDING_CLASSES.isdisjoint(classes.split()):
        return not _SHOWN_WHEN_WIDE.search(classes)
    return element.tag == "dialog" and element.get("open") is None


def _is_hidden(element: HtmlElement, styles: dict[HtmlElement, Style]) -> bool:
    style = styles.get(element, {})
    if _takes_no_room(element, style):
        return True
    if not style:
        return False

    def zero(*names: str) -> bool:
        return any(_ZERO.fullmatch(style.get(name, "")) for name in names)

    fades_in = any(name.startswith(("transition", "animation", "transform", "will-change")) for name in style)
    padded = any(name.startswith("padding") and not zero(name) for name in style)
    return bool(
        style.get("visibility") in ("hidden", "collapse")
        or (zero("opacity") and not fades_in and element.get("data-w-id") is None)
        # A size of nothing on a wrapper is a layout trick, which its children undo.
        or (zero("font-size") and not any(inner.get("class") or inner in styles for inner in element.iterdescendants()))
        or (zero("height", "max-height", "width") and style.get("overflow") == "hidden" and not padded)
        or any(_FAR_OFF.fullmatch(style.get(name, "")) for name in ("left", "top", "text-indent", "margin-left"))
        or re.fullmatch(r"rect\(([01](px)?,?){4}\)", style.get("clip", ""))
        or style.get("clip-path") in ("inset(50%)", "inset(100%)")
        or style.get("transform") == "scale(0)"
    )


def _blends_in(element: HtmlElement, styles: dict[HtmlElement, Style], plain_page: bool) -> bool:
    """Text in the colour of its background. A white background is assumed only where nothing could change it."""
    style = styles.get(element, {})
    colour = style.get("color")
    if not colour or any("color" in styles.get(inner, ()) for inner in element.iterdescendants()):
        return False
    if colour == "transparent":
        return not any("background" in name for name in style)
    for holder in (element, *element.iterancestors()):
        outer = styles.get(holder, {})
        if ground := outer.get("background-color") or outer.get("background"):
            same = _COLOURS.get(ground, ground) == _COLOURS.get(colour, colour)
            return same and colour not in ("inherit", "initial", "unset") and (plain_page or holder is element)
    return plain_page and _COLOURS.get(colour, colour) == "#fff"


def _styles(root: HtmlElement) -> dict[HtmlElement, Style]:
    """The cascade, for the rules that can bear on whether text is seen."""
    index: dict[str, list[HtmlElement]] = defaultdict(list)
    for element in root.iter(etree.Element):
        for key in (
            str(element.tag),
            f"#{element.get('id')}",
            *(f".{name}" for name in element.get("class", "").split()),
        ):
            index[key].append(element)
    declared: list[tuple[tuple[int, ...], str, list[HtmlElement]]] = []
    for sheet in root.xpath("//style[not(ancestor::noscript or ancestor::template)]"):
        if _applies(sheet.get("media", "")):
            for selectors, body in _rules(sheet.text or ""):
                if _MAY_HIDE.search(body) or "overflow" in body:
                    declared += ((weight, body, found) for weight, found in _select(root, selectors, index))
    declared += (((1000,), element.get("style", ""), [element]) for element in root.xpath("//*[@style]"))
    declared.sort(key=lambda rule: rule[0])
    styles: dict[HtmlElement, Style] = defaultdict(dict)
    important: dict[HtmlElement, Style] = defaultdict(dict)
    for _, body, elements in declared:
        for declaration in re.sub(r"/\*.*?\*/|\s+", "", body.lower()).split(";"):
            name, _, value = declaration.partition(":")
            layer = important if value.endswith("!important") else styles
            for element in elements:
                layer[element][name] = value.removesuffix("!important")
    for element, style in important.items():
        styles[element] |= style
    return dict(styles)


def _select(
    root: HtmlElement, selectors: str, index: dict[str, list[HtmlElement]]
) -> Iterator[tuple[tuple[int, ...], list[HtmlElement]]]:
    for selector in map(str.strip, re.split(r",(?![^()]*\))", selectors)):
        required = re.sub(r"\([^)]*\)|\[[^\]]*\]", "", selector)
        names = [name.replace("\\", "") for name in re.findall(r"[.#](?:[\w-]|\\.)+", required)]
        # Most rules name a class that the page does not use. Those for pages without scripts are not for us.
        if not all(name in index for name in names) or re.search(r"no-?js|:(hover|focus|before|after)|::", selector):
            continue
        if re.fullmatch(r"[.#]?[\w-]+", selector):
            yield (int(selector[0] == "#"), int(selector[0] == "."), int(not names)), index.get(selector, [])
            continue
        try:
            parsed = parse(selector)[0]
            yield parsed.specificity(), root.xpath(HTMLTranslator().selector_to_xpath(parsed))
        except (SelectorError, etree.XPathError, IndexError):
            continue  # browsers also skip a selector that they do not know


def _rules(css: str) -> Iterator[tuple[str, str]]:
    """The selectors and declarations that hold in a desktop window."""
    opened: list[str] = []
    pieces = re.split(r"([{}])", re.sub(r"/\*.*?(?:\*/|\Z)", "", css, flags=re.S))
    for text, brace in zip(pieces[::2], pieces[1::2], strict=False):
        if brace == "{":
            opened.append(text.rpartition(";")[2].strip())
        elif opened and not (selectors := opened.pop()).startswith("@") and all(map(_holds, opened)):
            yield selectors, text


def _holds(at_rule: str) -> bool:
    return at_rule.startswith(("@layer", "@supports")) or (at_rule.startswith("@media") and _applies(at_rule[6:]))


def _applies(media: str) -> bool:
    def matches(query: str) -> bool:
        for bound, size, unit in re.findall(r"(min-|max-|width\s*[<>])[a-z-]*\s*[:=]?\s*(\d+)[.\d]*(px|r?em)", query):
            pixels = int(size) * (1 if unit == "px" else 16)
            if (pixels > _WINDOW_PIXELS) == (bound == "min-" or bound.endswith(">")):
                return False
        return not re.search(r"print|speech|portrait|prefers-|\bnot\b", query)

    return any(map(matches, media.lower().split(",")))
