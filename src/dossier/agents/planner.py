"""The planner: it delegates, calculates and answers."""

import asyncio
import math
from collections.abc import Sequence

from dossier.agents import small
from dossier.agents.report import Report
from dossier.agents.review import Review
from dossier.agents.team import Team
from dossier.core.recipe import Recipe, Specialist
from dossier.core.results import Claim
from dossier.runtime import shapes
from dossier.runtime.citing import passages_behind
from dossier.runtime.desk import Desk
from dossier.runtime.react import Ending, GiveUp, react
from dossier.runtime.relevance import Question
from dossier.runtime.run import Run
from dossier.runtime.tasks import together
from dossier.runtime.tools import Arguments, Tool
from dossier.text.figures import scan
from dossier.verify.calculate import Calculation, calculate

_FEW, _MOST_QUESTIONS = 3, 8


class Planner:
    def __init__(self, run: Run, recipe: Recipe) -> None:
        self._run, self._recipe = run, recipe
        self.scope = run.root.child("planner", run.job.goal)
        self.model = run.model("planner", private=run.has_files)
        self.desk = Desk(self.scope)
        self.reports: list[Report] = []
        self.calculations: list[Calculation] = []
        self.review = Review(run, recipe)
        self._team = Team(run, self.scope, recipe, self.review)
        self._sending, self._reading = asyncio.Lock(), asyncio.Lock()
        self._waves = 0

    @property
    def findings(self) -> list[Claim]:
        return list(dict.fromkeys(c for report in self.reports if report.grade != "FAIL" for c in report.findings))

    async def plan(self, background: str = "") -> Ending:
        run, planner = self._run, self._recipe.planner
        assert planner is not None
        tools = [tool for specialist in self._recipe.specialists for tool in self._spawn_tools(specialist)]
        try:
            ending = await react(
                self.scope,
                self.model,
                system=planner.prompt,
                example=planner.example,
                task="\n\n".join(filter(None, [f"Today is {run.today}.", background, f"Goal: {run.job.goal}"])),
                tools=[*tools, self._calculator(), self._final_answer()],
                steps=max(2, math.ceil(run.settings.planner_max_iters * run.effort.steps)),
                closing=True,
            )
            if not self._waves and not ending.outage:  # it never delegated, so the goal goes out as it is
                await self._delegate(self._recipe.specialists[0], [run.job.goal], may_give_up=False)
        finally:
            await self._team.aclose()
        return ending

    def _spawn_tools(self, specialist: Specialist) -> list[Tool]:
        async def several(arguments: Arguments) -> str:
            return await self._delegate(specialist, arguments["questions"])

        async def one(arguments: Arguments) -> str:
            return await self._delegate(specialist, [arguments["question"]])

        def barred() -> str | None:
            return "The budget is spent. Call final_answer." if self._run.budget.reached and self._waves else None

        name, question = f"spawn_{specialist.name}", shapes.text(300)
        single = f"Like {name}s, for one question." if self.model.info.native_tools else ""
        questions = shapes.record(questions=shapes.many(question, 1, _MOST_QUESTIONS))
        few = shapes.record(questions=shapes.many(question, 1, _FEW if self.model.info.small else _MOST_QUESTIONS))
        return [
            Tool(f"{name}s", specialist.description, questions, several, barred, lambda: few, parallel=True),
            Tool(name, single, shapes.record(question=question), one, barred, lambda: None, parallel=True),
        ]

    async def _delegate(self, specialist: Specialist, tasks: Sequence[str], *, may_give_up: bool = True) -> str:
        # Calls of one turn pass each lock in their own order, so names and ids do not depend on timing.
        async with self._sending:
            if self.model.info.small and not specialist.task:
                tasks = small.steadied(self._run.job.goal, tasks, self.findings, first=not self._waves)
            started = await self._team.send(specialist, [task for task in tasks if task] or [self._run.job.goal])
        await asyncio.sleep(0)  # lets the turn's other calls send theirs
        async with self._sending:
            started += await self._team.send_forgotten()
        async with self._reading:
            self._waves += 1
            reports = await together(started)
            self.reports += reports
            if may_give_up and self._is_hopeless():
                raise GiveUp(next((report.stopped for report in self.reports if report.stopped), ""))
            read = [self._read(report) for report in reports]
            if gaps := await self.review.gaps(self.scope, self.findings):
                further = await together(await self._team.send(specialist, gaps))
                self.reports += further
                read += map(self._read, further)
            return "\n\n".join([*read, self._prompt_to_go_on(reports)])

    def _is_hopeless(self) -> bool:
        """Nothing was found, and nothing else could be tried."""
        all_back = len(self.reports) == self._team.sent
        return all_back and not self.findings and all(report.dead_end for report in self.reports)

    def _read(self, report: Report) -> str:
        self.scope.private |= report.private
        lines = [f"Report on: {report.task}"]
        for claim in report.findings if report.grade != "FAIL" else ():
            ids = "".join(f"[{self.desk.add(p)}]" for p in passages_behind(claim, report.passages))
            lines.append(f"- {claim.text} {ids}")
        grade = f"{report.grade}. {report.fault}".strip() if report.grade else report.stopped
        return "\n".join([*lines, f"{report.citation_check} {grade}".strip()])

    def _prompt_to_go_on(self, reports: Sequence[Report]) -> str:
        nothing = "" if reports else "Nothing new was researched: it was asked before, or could not be sent.\n"
        return f"{nothing}Goal: {self._run.job.goal}"

    def _calculator(self) -> Tool:
        async def run(arguments: Arguments) -> str:
            try:
                done = calculate(arguments["expression"])
            except ValueError as problem:
                return f"Not calculated: {problem}"
            self.calculations.append(done)
            return f"{done.expression} = {done.value:f}\n\nGoal: {self._run.job.goal}"

        shape = shapes.record(expression=shapes.text(120))

        def has_figures() -> bool:
            return len(scan(" ".join([self._run.job.goal, *(claim.text for claim in self.findings)]))) > 1

        return Tool(
            "calculator",
            "arithmetic on reported figures, such as (12.5 - 10) / 10",
            shape,
            run,
            narrow=lambda: shape if self.findings and has_figures() else None,
        )

    def _final_answer(self) -> Tool:
        answer = shapes.text(about="short and direct, in Markdown, with passage ids such as [p2] after each sentence")
        brief = self.model.info.small and Question(self._run.job.goal).asks  # its own sentences garble the facts
        return Tool(
            "final_answer",
            "answer in a few words from the reports, and end" if brief else "answer the goal from the reports, and end",
            shapes.record(answer=answer, passages=shapes.many(shapes.text(), about="the ids used")),
            barred=lambda: None if self._waves else "Nothing has been searched yet. Delegate first.",
            narrow=lambda: shapes.record(answer=shapes.text(1800), passages=self.desk.ids(8)),
        )
