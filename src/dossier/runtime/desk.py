"""The passages that one agent or stage has been shown, under short ids."""

from collections.abc import Iterable

from dossier.core.messages import Schema
from dossier.core.records import Passage
from dossier.runtime import shapes
from dossier.runtime.scope import Scope

_Key = tuple[str, str, int, int]


def passage_key(passage: Passage) -> _Key:
    return passage.source.source, passage.source.sha256, passage.start, passage.end


class Desk:
    """Ids are the desk's own, so they stay short and do not depend on what other agents were doing."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._ids: dict[_Key, str] = {}
        self._passages: dict[str, Passage] = {}

    def __contains__(self, passage: Passage) -> bool:
        return passage_key(passage) in self._ids

    @property
    def passages(self) -> list[Passage]:
        return list(self._passages.values())

    def add(self, passage: Passage) -> str:
        self._scope.private |= passage.source.private
        name = self._ids.setdefault(passage_key(passage), f"p{len(self._ids) + 1}")
        self._passages[name] = passage
        return name

    def show(self, passage: Passage) -> str:
        """The passage as a model reads it."""
        title = passage.source.title[:100]
        context = passage.context.removeprefix(title).strip()
        where = ", ".join(filter(None, [title, f"page {passage.page}" if passage.page else ""]))
        label = " ".join(filter(None, [f"[{self.add(passage)}]", f"({where})" if where else "", context]))
        return f"{label}{chr(10) if context else ' '}{passage.text}"

    def cited(self, names: Iterable[str]) -> tuple[Passage, ...]:
        keys = (name.strip("[] ").lower() for name in names)
        return tuple(self._passages[key] for key in dict.fromkeys(keys) if key in self._passages)

    def ids(self, most: int = 6) -> Schema:
        """A list of ids in which a constrained model cannot invent one."""
        if not self._passages:
            return shapes.many(shapes.text(), most=0)
        return shapes.many(shapes.choice(self._passages), most=min(most, len(self._passages)))
