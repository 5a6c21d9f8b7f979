"""The computed columns: sums, ratios, distances and scores."""

from collections import Counter
from collections.abc import Sequence

from dossier.agents.tables.facts import Entry, Fact, figure
from dossier.agents.tables.goal import Brief
from dossier.agents.tables.items import whole
from dossier.agents.tables.places import Survey, located_by
from dossier.core.recipe import Column
from dossier.text.phrases import say

_UNKNOWN_SHARE = 0.5  # so that what is unknown neither earns a row points nor costs it any


def derive(brief: Brief, entries: Sequence[Entry], survey: Survey, lang: str) -> None:
    """Fills the columns in their order, so each may use those before it."""
    for column in brief.table.columns:
        match column.function:
            case "sum":
                facts = [_sum(brief, column, entry, lang) for entry in entries]
            case "ratio":
                facts = [_ratio(column, entry) for entry in entries]
            case "nearest" | "distance":
                facts = [_distance(survey, column, entry, lang) for entry in entries]
            case "score":
                facts = _scores(brief, column, entries)
            case _:
                continue
        for entry, fact in zip(entries, facts, strict=True):
            if fact:
                entry.facts[column.key] = fact


def counts(brief: Brief, column: Column) -> bool:
    return not column.when or column.when in brief.asked


def weights_used(brief: Brief, column: Column, entries: Sequence[Entry]) -> dict[str, float]:
    """Those of a score's columns that some row has."""
    weights = {key: weight for key, weight in column.weights.items() if counts(brief, brief.table.column(key))}
    return {key: weight for key, weight in weights.items() if any(e.number(key) is not None for e in entries)}


def _sum(brief: Brief, column: Column, entry: Entry, lang: str) -> Fact | None:
    parts = [part for part in map(brief.table.column, column.of) if counts(brief, part)]
    known = {part.key: entry.facts[part.key] for part in parts if entry.number(part.key) is not None}
    missing = [part for part in parts if part.key not in known]
    currencies = {fact.currency for fact in known.values()} | {brief.table.currency for _ in missing}
    currencies -= {None, ""}
    if not known or len(currencies) > 1 or any(part.assume is None for part in missing):
        return None
    currency, assumed = next(iter(currencies), None), sum(part.assume or 0 for part in missing)
    total = whole(round(sum(fact.number or 0 for fact in known.values()) + assumed, 2))
    text = figure(total, column.unit, currency)
    if missing:
        text = say(lang, "{amount} ({part} assumed)", amount=text, part=figure(assumed, column.unit, currency))
    terms = [f"{known[part.key].number:.10g}" if part.key in known else f"{part.assume:.10g}" for part in parts]
    named = [say(lang, "{name} (assumed)", name=part.title) if part in missing else part.title for part in parts]
    low, high = sum(fact.low or 0 for fact in known.values()), sum(fact.high or 0 for fact in known.values())
    formula = f"{' + '.join(terms)} = {total:.10g}: {' + '.join(named)}"
    return Fact(total, text, low, high + assumed, currency, formula=formula, uses=tuple(known))


def _ratio(column: Column, entry: Entry) -> Fact | None:
    above, below = (entry.number(key) for key in column.of)
    if above is None or not below:
        return None
    currency, other = (entry.facts[key].currency for key in column.of)
    if currency and other and currency != other:
        return None
    currency = None if other else currency
    value = whole(round(above / below, 2) if abs(above / below) >= 0.1 else float(f"{above / below:.2g}"))
    text = figure(value, column.unit, currency) if abs(value) >= 0.1 else f"{value:g} {currency or column.unit}".strip()
    return Fact(
        value, text, value, value, currency, formula=f"{above:.10g} / {below:.10g} = {value:.10g}", uses=column.of
    )


def _distance(survey: Survey, column: Column, entry: Entry, lang: str) -> Fact | None:
    found = survey.nearest(entry.point, column.to) if entry.point else None
    if entry.point is None or found is None:
        return None
    length, uses = round(found.length, 2), located_by(survey.table, entry)
    text = figure(length, survey.table.distance_unit)
    text = (
        say(lang, "{length} by road", length=text) if found.routed else say(lang, "{length} straight-line", length=text)
    )
    if found.place.approximate:
        text = say(lang, "about {amount}", amount=text)
    formula = f"({entry.point[0]}, {entry.point[1]}) → {found.place.name}: {text}"
    if column.function == "nearest":
        return Fact(found.place.name, found.place.name, formula=formula, uses=uses)
    return Fact(length, text, length, length, formula=formula, uses=uses)


def _scores(brief: Brief, column: Column, entries: Sequence[Entry]) -> list[Fact | None]:
    """From 0 to 100. Each column gives its weight to the best row, and nothing to the worst."""
    weights = weights_used(brief, column, entries)
    shares = {key: _shares(brief.table.column(key), entries) for key in weights}
    facts: list[Fact | None] = []
    for entry in entries:
        known = {key: shares[key][entry] for key in weights if entry in shares[key]}
        if not known or (brief.table.measure and entry.number(brief.table.measure) is None):
            facts.append(None)
            continue
        terms = [(weight, round(known.get(key, _UNKNOWN_SHARE), 2)) for key, weight in weights.items()]
        total = sum(weights.values())
        score = round(100 * sum(weight * share for weight, share in terms) / total)
        formula = f"100 × ({' + '.join(f'{weight:g} × {share:g}' for weight, share in terms)}) / {total:g} = {score}"
        facts.append(Fact(score, str(score), score, score, formula=formula, uses=tuple(known)))
    return facts


def _shares(column: Column, entries: Sequence[Entry]) -> dict[Entry, float]:
    numbers = {entry: number for entry in entries if (number := entry.number(column.key)) is not None}
    if column.type == "flag":
        return numbers
    currencies = Counter(filter(None, (entry.facts[column.key].currency for entry in numbers)))
    comparable = (None, *(currency for currency, _ in currencies.most_common(1)))
    numbers = {entry: number for entry, number in numbers.items() if entry.facts[column.key].currency in comparable}
    least, most = min(numbers.values()), max(numbers.values())
    if least == most:
        return dict.fromkeys(numbers, _UNKNOWN_SHARE)
    worst = most if column.better == "low" else least
    return {entry: abs(number - worst) / (most - least) for entry, number in numbers.items()}
