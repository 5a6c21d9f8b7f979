"""The orchestrator: from a topic to subtopics and their queries."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from dossier.pipeline.depth import Size
from dossier.pipeline.lock import TopicLock
from dossier.pipeline.wording import share
from dossier.runtime import shapes
from dossier.runtime.desk import Desk
from dossier.runtime.scope import Scope
from dossier.runtime.stages import Stages
from dossier.text.languages import detect_language, language
from dossier.text.phrases import say
from dossier.text.words import terms

_LONGEST_QUERY = 300


@dataclass(frozen=True)
class Query:
    text: str
    lang: str


@dataclass(frozen=True)
class Subtopic:
    heading: str
    queries: tuple[Query, ...]
    trusted: bool = False  # the heading is ours or the user's, and not a model's
    is_overview: bool = False
    english_heading: str = ""
    words: str = ""  # that a good answer would use; they rank sentences, and are never sent or shown

    @property
    def wording(self) -> str:
        return " ".join(query.text for query in self.queries) + ("" if self.trusted else f" {self.heading}")


@dataclass(frozen=True)
class Plan:
    """The first subtopic is the topic itself, so that even a poor plan finds something."""

    subtopics: tuple[Subtopic, ...]
    lock: TopicLock
    subject: Query


async def orchestrate(stages: Stages, size: Size) -> Plan:
    run = stages.run
    goal, lang = run.job.goal, detect_language(run.job.goal)
    scope = run.root.child("orchestrator", goal)
    # With no web to reach, the plan may follow what the given sources hold.
    desk = Desk(scope)
    material = [] if run.job.web else [desk.show(passage) for passage in run.pool.search_own(goal, 4)]
    english = {} if lang == "en" else {"english_heading": shapes.text(50), "english_query": shapes.text(100)}
    item = shapes.record(
        heading=shapes.text(50), query=shapes.text(100), **english, words=shapes.many(shapes.text(30), most=6)
    )
    wanted = f"Plan {size.subtopics} sections"
    if english:
        wanted += f" in {language(lang).name}. Give the subject, headings and queries in English too"
    reply = await stages.ask(
        scope,
        "orchestrator",
        shapes.record(
            subject=shapes.text(60),
            **({"english_subject": shapes.text(60)} if english else {}),
            sections=shapes.many(item, size.subtopics, size.subtopics),
        ),
        system=stages.prompts["orchestrator"],
        material=material,
        question=f"{wanted}.\nTopic: {goal}",
        max_tokens=1000 if english else 600,
    )
    reply = reply or {"subject": "", "sections": []}
    translated = reply.get("english_subject", "")
    overview = Subtopic(say(run.job.lang, "Overview"), _queries(goal, translated, lang), trusted=True, is_overview=True)
    subtopics = _distinct([overview, *(_subtopic(section, lang) for section in reply["sections"])])
    subtopics = await _reviewed(stages, scope, subtopics, lang)
    scope.end("done", "; ".join(subtopic.heading for subtopic in subtopics))
    subjects = [(lang, goal, reply["subject"]), *([("en", translated, translated)] if translated else [])]
    subject = Query(reply["subject"] if share(reply["subject"], goal, lang) == 1 else goal[:_LONGEST_QUERY], lang)
    return Plan(tuple(subtopics), TopicLock(subjects), subject)


def _subtopic(section: dict[str, Any], lang: str) -> Subtopic:
    heading = " ".join(section["heading"].split())
    queries = _queries(section["query"] or heading, section.get("english_query", ""), lang)
    english = " ".join(section.get("english_heading", "").split())
    return Subtopic(heading, queries, english_heading=english, words=" ".join(section["words"]))


def _queries(own: str, english: str, lang: str) -> tuple[Query, ...]:
    texts = {" ".join(text.split())[:_LONGEST_QUERY]: code for text, code in ((english, "en"), (own, lang))}
    return tuple(Query(text, code) for text, code in reversed(texts.items()) if terms(text, code))


def _distinct(subtopics: Sequence[Subtopic]) -> list[Subtopic]:
    kept: list[Subtopic] = []
    for subtopic in subtopics:
        seen = (
            other.heading.casefold() == subtopic.heading.casefold() or other.queries == subtopic.queries
            for other in kept
        )
        if subtopic.queries and not any(seen):
            kept.append(subtopic)
    return kept


async def _reviewed(stages: Stages, scope: Scope, subtopics: Sequence[Subtopic], lang: str) -> list[Subtopic]:
    """A query that the user strikes out is not sent, and one that they write becomes a section."""
    planned = [query.text for subtopic in subtopics for query in subtopic.queries]
    lines = list(dict.fromkeys(await stages.run.review_plan(scope, planned)))
    kept = [replace(each, queries=tuple(q for q in each.queries if q.text in lines)) for each in subtopics]
    added = [Subtopic(line, (Query(line, detect_language(line, lang)),), True) for line in lines if line not in planned]
    return [subtopic for subtopic in (*kept, *added) if subtopic.queries]
