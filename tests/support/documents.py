"""Small documents made on the spot."""

import io

from dossier.core.records import Source, text_hash
from dossier.sources.passages import cut
from dossier.sources.read.formats import parse


def read(content, name="page.html", **options):
    """Parses in this process, which is what a worker does."""
    return parse(content.encode() if isinstance(content, str) else content, name=name, **options)


def passages_of(content, name="notes.md"):
    document = read(content, name)
    source = Source(
        source=name,
        title=document.title,
        sha256=text_hash(document.text),
        retrieved_at="",
        page_starts=document.page_starts,
    )
    return cut(source, document)


def typeset(markup):
    import typst

    return typst.compile(markup.encode(), ignore_system_fonts=True)


def drawn_pdf(content, trailer=""):
    """One page from raw drawing commands, with Helvetica as /F."""
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R"
        "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
        f"<</Length {len(content)}>>\nstream\n{content}\nendstream",
    ]
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R{trailer}>>\n%%EOF".encode()


def words_at(x, y, text, setup=""):
    return f"q BT /F 10 Tf {setup} {x} {y} Td ({text}) Tj ET Q\n"


def saved(office_file):
    buffer = io.BytesIO()
    office_file.save(buffer)
    return buffer.getvalue()
