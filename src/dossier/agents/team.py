"""Sends specialists out, several at a time, and keeps the user's files away from those who reach the web."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from dossier.agents.report import Report
from dossier.agents.review import Review
from dossier.agents.specialist import Assignment, investigate
from dossier.core.recipe import Recipe, Specialist
from dossier.runtime.relevance import Question, with_context
from dossier.runtime.run import Run
from dossier.runtime.scope import Scope
from dossier.runtime.tasks import together

_WORTH_READING = 0.4  # of a question's words, in the best passages of the user's own sources
_SAME_QUESTION = 0.9


class Team:
    def __init__(self, run: Run, planner: Scope, recipe: Recipe, review: Review) -> None:
        self._run, self._planner, self._recipe, self._review = run, planner, recipe, review
        self._seats = asyncio.Semaphore(run.settings.max_parallel_researchers)
        self._numbers: Counter[str] = Counter()
        self._asked: list[tuple[str, Question]] = []
        self._working: dict[str, list[asyncio.Task[Report]]] = {}

    @property
    def sent(self) -> int:
        return self._numbers.total()

    async def send(self, specialist: Specialist, tasks: Sequence[str]) -> list[asyncio.Task[Report]]:
        """Starts the work and returns at once. A question that was already asked is not asked again."""
        if not self._asked:
            tasks = await self._run.review_plan(self._planner, tasks)
        started = []
        for task in tasks:
            question = Question(task)
            if not any(name == specialist.name and _same(question, asked) for name, asked in self._asked):
                self._asked.append((specialist.name, question))
                started += [self._start(job) for job in await self._assign(specialist, task)]
        return started

    async def send_forgotten(self) -> list[asyncio.Task[Report]]:
        """The specialists that the recipe always wants, and the goal itself for the user's own sources."""
        goal, started = self._run.job.goal, []
        for specialist in self._recipe.specialists:
            if specialist.task and all(name != specialist.name for name, _ in self._asked):
                started += await self.send(specialist, [specialist.task.replace("{goal}", goal)])
        if self._run.pool.has_own_sources and not self._numbers["files"] and self._run.job.kind != "ask":
            started.append(self._start(Assignment(self._recipe.specialists[0], goal, own=True)))
        return started

    async def aclose(self) -> None:
        working = [task for tasks in self._working.values() for task in tasks]
        for task in working:
            task.cancel()
        await asyncio.gather(*working, return_exceptions=True)

    async def _assign(self, specialist: Specialist, task: str) -> list[Assignment]:
        run = self._run
        passages = run.pool.search_own(task, run.effort.passages)
        promising = Question(task).coverage(map(with_context, passages)) >= _WORTH_READING
        own, web = Assignment(specialist, task, own=True), Assignment(specialist, task)
        if promising and run.job.kind == "ask":
            return [own]  # `_work` turns to the web if this falls short
        if run.job.web and await run.may_send(self._planner, task):
            return [own, web] if promising else [web]
        return [own] if passages else []

    def _start(self, job: Assignment) -> asyncio.Task[Report]:
        kind = "files" if job.own else job.specialist.name
        self._numbers[kind] += 1
        name = f"{kind}-{self._numbers[kind]}"
        # It stands for the planner as it is now, which may see private text before this work is done.
        sender = self._planner.child(f"{name}-sender")
        task = asyncio.create_task(self._work(job, name, self._scope(job, name, sender), sender))
        self._working.setdefault(job.specialist.name, []).append(task)
        return task

    def _scope(self, job: Assignment, name: str, sender: Scope) -> Scope:
        """A task that reaches the web is public or approved, unless the user chose to share their files."""
        private = self._run.has_files if job.own else sender.private and not sender.confined
        return self._planner.child(name, job.task, private=private)

    async def _work(self, job: Assignment, name: str, scope: Scope, sender: Scope) -> Report:
        run, rubric = self._run, self._recipe.rubric
        await together(asyncio.shield(task) for first in job.specialist.after for task in self._working.get(first, []))
        async with self._seats:
            report = await investigate(run, scope, job, rubric, self._review)
            falls_short = job.own and run.job.kind == "ask" and (not report.findings or report.grade == "FAIL")
            if falls_short and run.job.web and await run.may_send(sender, job.task):
                job = replace(job, own=False)
                return await investigate(run, self._scope(job, f"{name}-web", sender), job, rubric, self._review)
            return report


def _same(one: Question, other: Question) -> bool:
    return min(one.coverage([other.text]), other.coverage([one.text])) >= _SAME_QUESTION
