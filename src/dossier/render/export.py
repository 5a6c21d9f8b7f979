"""A run in the formats that other programs read."""

from collections.abc import Callable, Sequence

from dossier.core.errors import UsageError
from dossier.core.events import Event
from dossier.core.results import Result
from dossier.render.bibliography import bibtex, csl
from dossier.render.markdown import report_markdown
from dossier.render.tables import result_csv

SUFFIXES = {
    "pdf": ".pdf",
    "docx": ".docx",
    "html": ".html",
    "md": ".md",
    "bibtex": ".bib",
    "csl": ".json",
    "csv": ".csv",
}


def export(result: Result, events: Sequence[Event], texts: Callable[[str], str | None], to: str) -> bytes:
    match to:
        case "pdf":
            from dossier.render.pdf import report_pdf

            return report_pdf(result)
        case "docx":
            from dossier.render.word import report_docx

            return report_docx(result)
        case "html":
            from dossier.render.html import report_html

            return report_html(result, events, texts).encode()
        case "md":
            return report_markdown(result, events).encode()
        case "bibtex":
            return bibtex(result).encode()
        case "csl":
            return csl(result).encode()
        case "csv":
            return result_csv(result)
    raise UsageError(f"Cannot export to {to!r}. The formats are {', '.join(SUFFIXES)}.")
