"""The JSON document that `--json` prints."""

from typing import Any

from dossier.core.results import Result
from dossier.render.citations import Citations
from dossier.render.markdown import answer_markdown
from dossier.render.tables import evidence_table, table_rows


def json_document(result: Result) -> dict[str, Any]:
    """Texts are exactly as recorded, so that a quote still matches its span of the saved source."""
    cites, grid = Citations(result), evidence_table(result)
    placed = cites.in_answer()
    data = result.model_dump(mode="json", exclude={"body": True, "sources": {"__all__": {"page_starts"}}})
    for index, claim in enumerate(data["claims"]):
        claim["in_answer"] = index in placed
        claim["citations"] = sorted({citation.reference.number for citation in cites.of(index)})
    sources = [{"number": cites.number(source["source"]), **source} for source in data["sources"]]
    return {
        "status": result.status,
        "kind": result.job.kind,
        "goal": result.job.goal,
        "workflow": result.job.workflow,
        "lang": result.job.lang,
        "answer": answer_markdown(result),
        "notes": [block.text for block in result.body if block.kind == "note"],
        "claims": data["claims"],
        "rejected": data["rejected"],
        "sources": sorted(sources, key=lambda source: (source["number"] is None, source["number"] or 0)),
        "unread": [{"number": cites.number(unread["source"]), **unread} for unread in data["unread"]],
        "table": table_rows(grid) if grid else [],
        "figures": dict(result.figures),
        **{
            key: data[key] for key in ("queries", "withheld", "notices", "models", "usage", "interrupted", "started_at")
        },
        "report": result.report,
    }
