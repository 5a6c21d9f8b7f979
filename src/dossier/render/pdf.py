"""The report as a PDF. Typst gets the text as data, so none of it can act as markup."""

import json
import re
from importlib.resources import files

from dossier.core.extras import require
from dossier.core.results import Result
from dossier.render import wording
from dossier.render.outline import outline
from dossier.render.safe import one_line


def report_pdf(result: Result) -> bytes:
    require("pdf", "typst")
    import typst

    lang = re.match(r"[a-z]{2,3}\b", result.job.lang.lower())
    data = {"title": one_line(wording.title(result)), "lang": lang[0] if lang else "en", "items": outline(result)}
    template = (files("dossier.render") / "templates" / "report.typ").read_bytes()
    document = typst.compile(template, sys_inputs={"report": json.dumps(data, default=vars)})
    assert isinstance(document, bytes)
    return document
