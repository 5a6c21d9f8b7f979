"""Today's checker on an earlier run's claims, against saved or fresh copies of their sources. No model."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from dossier.core.errors import RunError
from dossier.core.records import Source
from dossier.core.results import Claim, Evidence, Grid, Paragraph, Result, Verdict
from dossier.text.figures import scan
from dossier.text.languages import detect_language
from dossier.verify.calculate import Calculation, calculate
from dossier.verify.cells import cell_holds, formula_holds
from dossier.verify.checker import Cited, Judge, check
from dossier.verify.evidence import to_claim
from dossier.verify.reasoning import derive, infer
from dossier.verify.translation import check_translation


@dataclass(frozen=True)
class Copy:
    source: Source
    text: str


@dataclass(frozen=True)
class NoCopy:
    reason: str
    verdict: Verdict = "unreadable"


Lookup = Callable[[Evidence], Copy | NoCopy]


def saved_copies(result: Result, texts: Callable[[str], str | None]) -> Lookup:
    """Finds each piece of evidence in the text that the run saved."""
    sources = {(source.source, source.sha256): source for source in result.sources}

    def lookup(found: Evidence) -> Copy | NoCopy:
        source = sources.get((found.source, found.sha256 or ""))
        if source is None:
            return NoCopy("its source was never read")
        text = texts(source.sha256)
        return NoCopy("the saved copy is missing or does not match its hash") if text is None else Copy(source, text)

    return lookup


def recheck(result: Result, lookup: Lookup, judge: Judge | None = None, *, trusted: bool = True) -> list[Claim]:
    """One claim for each of the result's, in the same order.

    Of a result that is not `trusted`, whatever cannot be worked out again here is `unchecked`.
    """
    checker = _Rechecker(result, lookup, judge, trusted)
    try:
        claims = [checker.again(claim) for claim in result.claims]
    except RecursionError:
        raise RunError("This run's conclusions rest on each other in a chain too long to check.") from None
    for index in () if trusted else _shown_otherwise(result):
        if claims[index].passed:
            claims[index] = _unchecked(claims[index], "its cell shows a figure that is not in this sentence")
    return claims


def _shown_otherwise(result: Result) -> Iterator[int]:
    """The claims behind cells that show other figures than they have."""
    cells = (cell for block in result.body if isinstance(block, Grid) for row in block.rows for cell in row)
    for cell in (cell for cell in cells if cell.claims):
        said = " ; ".join(result.claims[index].text for index in cell.claims)
        if not {figure.value for figure in scan(cell.text)} <= {figure.value for figure in scan(said)}:
            yield from cell.claims


def _unchecked(claim: Claim, reason: str) -> Claim:
    return claim.model_copy(update={"verdict": "unchecked", "reason": reason})


class _Rechecker:
    def __init__(self, result: Result, lookup: Lookup, judge: Judge | None, trusted: bool) -> None:
        self._job, self._lookup, self._judge, self._trusted = result.job, lookup, judge, trusted
        self._by_text = {claim.original or claim.text: claim for claim in result.claims if not claim.failed}
        self._done: dict[Claim, Claim] = {}
        # An evidence table's sums and distances are code's own work, and no sentence to be parsed again.
        tables = [block for block in result.body if isinstance(block, Grid) and block.keys]
        self._computed = bool(tables)
        self._cells = {result.claims[i] for table in tables for row in table.rows for cell in row for i in cell.claims}
        if not trusted:
            self._cells -= {result.claims[i] for b in result.body if isinstance(b, Paragraph) for i in b.claims}

    def again(self, claim: Claim) -> Claim:
        if claim.verdict == "unresolved":  # no source can mend a marker that points nowhere
            return claim
        if claim not in self._done:
            self._done[claim] = claim.model_copy(update={"verdict": "uncited", "reason": "it rests on itself"})
            text = claim.original or claim.text
            reasoned = claim.rests_on or claim.verdict in ("derived", "inferred")
            if claim in self._cells and claim.evidence and not reasoned:
                new = self._cell(claim)
            else:
                new = self._reasoned(claim, text) if reasoned else self._stated(text, claim.evidence) or claim
            if new is claim and not claim.failed:
                new = Claim(text=text, verdict="uncited", reason="it cites no source")
            kept = {"text": claim.text, "original": claim.original, "repair": claim.repair, "draft": claim.draft}
            if claim.original and new.passed and not reasoned:
                finding = check_translation(text, claim.text, detect_language(text), self._job.lang)
                kept |= {"verdict": finding.verdict, "reason": finding.reason}
            self._done[claim] = new.model_copy(update=kept)
        return self._done[claim]

    def _cell(self, claim: Claim) -> Claim:
        """A table's cell is no sentence: it holds while its passages are there, and have its words."""
        evidence = []
        for found in claim.evidence:
            copy = self._lookup(found)
            if isinstance(copy, NoCopy):
                return Claim(text=claim.text, verdict=copy.verdict, reason=copy.reason, evidence=claim.evidence)
            spans = _locate(found, copy.text)
            if not spans or not cell_holds(claim.text, found.quote or ""):
                cited = (Evidence(source=found.source),)
                return Claim(text=claim.text, verdict="not_found", reason="its passage lacks it", evidence=cited)
            place = {"sha256": copy.source.sha256, "start": spans[0][0], "end": spans[0][1]}
            evidence.append(found.model_copy(update=place))
        return claim.model_copy(update={"evidence": tuple(evidence)})

    def _stated(self, text: str, evidence: Sequence[Evidence]) -> Claim | None:
        """None for a claim that cites nothing."""
        spans: dict[Source, list[tuple[int, int]]] = {}
        texts: dict[Source, str] = {}
        missing: NoCopy | None = None
        for found in evidence:
            copy = self._lookup(found)
            if isinstance(copy, NoCopy):
                missing = copy
                continue
            texts[copy.source] = copy.text
            spans.setdefault(copy.source, []).extend(_locate(found, copy.text))
        claim = None
        # First where the evidence was, then anywhere in the same sources.
        for narrow in (True, False) if any(spans.values()) else (False,) if spans else ():
            cited = [Cited(s.source, texts[s], s.title, tuple(parts) if narrow else ()) for s, parts in spans.items()]
            claim = to_claim(text, check(text, cited, judge=self._judge), cited, list(spans))
            if claim.passed:
                return claim
        if missing:
            return Claim(text=text, verdict=missing.verdict, reason=missing.reason, evidence=tuple(evidence))
        return claim

    def _reasoned(self, claim: Claim, text: str) -> Claim:
        premises = []
        for words in claim.rests_on:
            known = self._by_text.get(words)
            premise = self.again(known) if known and known != claim else self._stated(words, claim.evidence)
            premises.append(premise or Claim(text=words, verdict="uncited", reason="it cites no source"))
        update: dict[str, object] = {"evidence": tuple(dict.fromkeys(e for p in premises for e in p.evidence))}
        if weak := [p for p in premises if p.failed] or [p for p in premises if p.verdict == "unchecked"]:
            update |= {"verdict": weak[0].verdict, "reason": f"it rests on “{weak[0].text}”, and {weak[0].reason}"}
        elif not (self._computed and claim.verdict == "derived"):
            goal = self._job.goal
            finding = derive(text, _calculations(claim), claim.rests_on, goal) or infer(text, claim.rests_on, goal)
            update |= {"verdict": finding.verdict, "reason": finding.reason, "formula": finding.formula}
        elif not formula_holds(text, claim.formula or ""):
            update |= {"verdict": "conflict", "reason": "its formula gives another figure"}
        elif not self._trusted and not _follows(claim, self._job.goal):
            claim = _unchecked(claim, "the run worked it out, from more than the sentences that it rests on")
        return claim.model_copy(update=update)


def _locate(found: Evidence, text: str) -> list[tuple[int, int]]:
    if not found.quote:
        return []
    start = found.start if found.start and text.startswith(found.quote, found.start) else text.find(found.quote)
    return [(start, start + len(found.quote))] if start >= 0 else []


def _follows(claim: Claim, goal: str) -> bool:
    """Whether it comes out of the figures that it rests on, which a distance or a score does not."""
    finding = derive(claim.text, _calculations(claim), claim.rests_on, goal)
    return finding is not None and finding.passed


def _calculations(claim: Claim) -> list[Calculation]:
    done = []
    for formula in (claim.formula or "").split(";"):
        try:
            done.append(calculate(formula.partition("=")[0]))
        except ValueError:
            continue  # a comparison, which `infer` decides again
    return done
