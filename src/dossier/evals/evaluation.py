"""One evaluation: a job for each case, the scores of their runs, and the comparison with the baseline."""

from collections.abc import Iterable, Sequence

from dossier.api.batching import Ending
from dossier.api.researching import make_job
from dossier.core.settings import Settings
from dossier.evals import baseline
from dossier.evals.answers import Answered, score_answer
from dossier.evals.reports import Scored, score_report
from dossier.evals.sets import Question, Topic


class Evaluation:
    """Run `jobs`, tell `score` how each ended, and then `conclude`."""

    def __init__(
        self,
        cases: Sequence[Topic | Question],
        settings: Settings,
        *,
        workflow: str | None = None,
        sources: Iterable[str] = (),
        web: bool = True,
    ) -> None:
        flows = [workflow or ("report" if isinstance(case, Topic) else "research") for case in cases]
        self.jobs = [
            make_job(case.goal, settings, workflow=flow, sources=sources, web=web)
            for case, flow in zip(cases, flows, strict=True)
        ]
        self.all_ran = True
        self._cases, self._folder = cases, settings.report_dir
        self._keys = {n: baseline.case_key(case, flows[n]) for n, case in enumerate(cases) if isinstance(case, Topic)}
        self._before = baseline.read_baseline(self._folder) if self._keys else {}
        self._scores: dict[int, Scored] = {}
        self._answered: dict[int, Answered] = {}

    def score(self, index: int, ending: Ending) -> None:
        case, result = self._cases[index], ending.run.result if ending.run else None
        self.all_ran &= not ending.error
        if isinstance(case, Topic):
            self._scores[index] = score_report(case, result, ending.error)
        else:
            self._answered[index] = score_answer(case, result, ending.error)

    @property
    def topics(self) -> list[tuple[Scored, Scored | None]]:
        """Each topic's score, and its score in the baseline."""
        return [(self._scores[index], self._before.get(key)) for index, key in self._keys.items()]

    @property
    def answered(self) -> list[Answered]:
        return [self._answered[index] for index in sorted(self._answered)]

    def conclude(self) -> bool:
        """Whether it passed. Only then do its scores become the baseline."""
        passed = self.all_ran and not any(baseline.fault(*pair) for pair in self.topics)
        if passed and self._keys:
            baseline.update_baseline(self._folder, {key: self._scores[index] for index, key in self._keys.items()})
        return passed
