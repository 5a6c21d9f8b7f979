"""Opens a PDF with PDFium, and names the ways in which that fails."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import pypdfium2

from dossier.core.errors import SourceError
from dossier.sources.read import limits

SCANNED = "It is a scan, with no text in it. Run it through OCR, such as ocrmypdf, first."
_LOCKED = (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)


@contextmanager
def opened(data: bytes) -> Iterator[Any]:
    try:
        pdf = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in _LOCKED:
            raise SourceError("encrypted", "It is protected by a password. Save a copy without one.") from None
        raise SourceError("broken", "It is a damaged or incomplete PDF.") from None
    with closing(pdf):
        limits.check_count(len(pdf), limits.PDF_PAGES, "pages")
        yield pdf
