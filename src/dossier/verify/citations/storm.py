"""STORM's url_to_info.json, which stands in for a source list and holds the snippets that the article drew on."""

from pydantic import BaseModel, ValidationError

from dossier.core.errors import UsageError

FILE_NAME = "url_to_info.json"


class StormPage(BaseModel):
    title: str | None = None
    snippets: list[str] = []


class StormSources(BaseModel):
    url_to_unified_index: dict[str, int]
    url_to_info: dict[str, StormPage] = {}

    def numbered(self) -> dict[int, str]:
        return {number: url for url, number in self.url_to_unified_index.items()}


def read_storm(text: str) -> StormSources:
    try:
        return StormSources.model_validate_json(text)
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"]))
        raise UsageError(f"{FILE_NAME} is not as STORM writes it: {where} {problem['msg'].lower()}.") from None
