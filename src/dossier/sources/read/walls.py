"""Names the pages that stand in for the one that was asked for, so that they are never cited."""

import re

from dossier.core.errors import Failure, SourceError

# A wall says little. A longer page that uses these words is about them, or has them beside its real text.
_MOST_WORDS = 250
_REAL_WORDS = 12

_SAVE_IT = "Save the page from your browser and give it as a file (--from, or an upload)."
_WALLS: tuple[tuple[Failure, str, str], ...] = (
    (
        "challenge",
        f"The site shows a check for robots instead of the page. {_SAVE_IT}",
        r"^just a moment|^attention required|^access denied|^security check|checking (if|your) (the site|browser)"
        r"|(verify|verifying|confirm|prove|make sure)( that)? you('re| are) (a |not a )?(human|robot|bot)"
        r"|are you a (robot|human)|unusual (traffic|activity) from your|(complete|solve) the (captcha|security check)"
        r"|enable javascript and cookies to continue|pardon our interruption|press (&|and) hold|you have been blocked"
        r"|request unsuccessful\. incapsula|you don't have permission to access|disable any ad ?blocker"
        r"|robot olmadığınızı|insan olduğunuzu|dass sie (ein mensch|kein roboter)|vous (êtes humain"
        r"|n'êtes pas un robot)",
    ),
    (
        "missing",
        "The site says that the page does not exist.",
        r"^(error:? |http )?(404|410)( error)?\s*($|[-–—:|.]|not\b|page\b)|^not found\W*$"
        r"|^\W*((oops|sorry|error)\W+)*(page|file|article|content|listing|product) not found"
        r"|(this|that|the requested|the) (page|url|article|listing)( (that )?you\b.{0,30})? (was not found"
        r"|no longer exists"
        r"|(could not|couldn't|cannot|can't) be found|(does not|doesn't) exist|is no longer available|has been removed)"
        r"|we (can't|cannot|couldn't|could not) (seem to )?find (the|that|this) page"
        r"|sayfa bulunamadı|seite (wurde )?nicht gefunden|page (introuvable|non trouvée)|página no encontrada"
        r"|页面不存在|страница не найдена",
    ),
    (
        "paywall",
        f"The text is behind a paywall or a login. {_SAVE_IT}",
        r"(subscribe|sign in|log ?in|register|sign up|subscription)( now| today| is required)? to (continue"
        r"|keep reading"
        r"|read (the|this)|unlock|(view|access|see) (this|the full))|to (continue"
        r"|keep) reading\W+(please )?(subscribe|sign|log)"
        r"|(article|content|story) is (only |exclusively )?(for|available to|reserved for) (our |paid |paying )*"
        r"(subscribers|members)|reached your .{0,20}(article limit|limit of free)|^(subscribers only|login required)"
        r"|okumak için (abone|giriş)|abonelere özel|nur für abonnenten|réservé aux abonnés|exclusivo para suscriptores",
    ),
    (
        "consent",
        f"The site shows only a request for consent to cookies. {_SAVE_IT}",
        r"^before you continue|we (value|care about|respect) your privacy|(we|our partners|site|website) uses? cookies"
        r"|^(accept|reject|allow) all\b|(accept|manage|consent to) (all |the use of |our )?cookies"
        r"|^cookie (consent|settings)"
        r"|çerez(ler)?i? (kullan|kabul)|wir verwenden cookies|alle akzeptieren|nous utilisons des cookies"
        r"|utilizamos cookies",
    ),
)
_SCRIPT_NOTICE = re.compile(
    r"(enable|turn on|requires?|needs?|activate) javascript|javascript (is |must be )?(required|disabled|enabled)"
    r"|^(loading|please wait|redirecting|yükleniyor)\b.{0,30}$",
    re.I,
)
# The small print that comes with a wall, and is no more the page's own text than the wall is.
_SMALL_PRINT = re.compile(
    r"cookie|privacy|consent|partners|personali[sz]|advertis|\bads\b|subscri|sign in|log ?in|browser|javascript|ray id"
    r"|security|captcha|robot|\bbots?\b|home ?page|\bsearch|\burl\b|\blink|\bmoved"
    r"|try again|contact|©|rights reserved|çerez",
    re.I,
)
_TO_THE_VISITOR = re.compile(r"\b(you|your|we|our|please|sorry|lütfen|aradığınız|sie|ihre?|vous|votre)\b", re.I)
_CHALLENGE_MARKUP = re.compile(r"_cf_chl_opt|captcha-delivery\.com|px-captcha|_Incapsula_Resource|AwsWafIntegration")


def refuse_walls(title: str, headings: list[str], paragraphs: list[str], markup: str, *, has_data: bool) -> None:
    """`paragraphs` are those outside the page's menus and footer. `has_data` says that it has a table or a price."""
    if _words(paragraphs) > _MOST_WORDS:
        return
    labels = [label.replace("’", "'") for label in (title, *headings[:2]) if label]
    paragraphs = [paragraph.replace("’", "'") for paragraph in paragraphs]
    for failure, message, pattern in _WALLS:
        wall = re.compile(pattern, re.I)
        announced = any(wall.search(label) for label in labels)
        if not announced and not any(wall.search(text) for text in (*headings, *paragraphs)):
            continue
        own = [text for text in paragraphs if not wall.search(text) and not _SMALL_PRINT.search(text)]
        sentences = [text for text in own if _words([text]) >= 4]
        if announced:
            told = [text for text in sentences if not _TO_THE_VISITOR.search(text)]
            walled = _words(told) < 40 and not _defines(labels, paragraphs)
        elif failure == "paywall":
            walled = _words(sentences) < 80 and not has_data  # a teaser is not the article
        else:
            walled = not sentences and not has_data and not any(re.search(r"\d", text) for text in own)
        if walled:
            raise SourceError(failure, message)
    own = [text for text in paragraphs if not _SCRIPT_NOTICE.search(text)]
    if _words(own) < _REAL_WORDS and _CHALLENGE_MARKUP.search(markup):
        raise SourceError(*_WALLS[0][:2])
    scripted = re.search(r"<script(?![^>]*ld\+json)", markup, re.I)
    stated = any(re.search(r"\d|\w[.!?。](\s|$)", text) for text in own) or _words(own) >= _REAL_WORDS
    if (scripted or len(own) < len(paragraphs)) and not stated and not has_data:
        raise SourceError("needs_browser", "The page is built by scripts, and has no text without them.")


def _defines(labels: list[str], paragraphs: list[str]) -> bool:
    """Whether the page is about its title, as in "Access Denied is a film"."""
    names = "|".join(re.escape(re.split(r" [(|–—-]", label)[0]) for label in labels)
    return any(re.match(rf"(The )?({names})( \(.*?\))? (is|was) (an?|the) ", text) for text in paragraphs)


def _words(texts: list[str]) -> int:
    """Scripts that use no spaces count two characters as a word."""
    return sum(len(re.findall(r"[\u0e00-\u0e7f\u3040-\u9fff]{1,2}|[^\s\u0e00-\u0e7f\u3040-\u9fff]+", t)) for t in texts)
