"""A saved run shown or checked again, with no network and no language model."""

from dossier.api.saved import RunPath, damaged_sources, open_run
from dossier.core.results import Evidence, Result
from dossier.core.settings import Settings
from dossier.journal.saved import SavedRun
from dossier.text.phrases import say


def replay(run: RunPath | SavedRun, *, reaudit: bool = False, settings: Settings | None = None) -> Result:
    """The run's result. With `reaudit`, its claims carry today's verdicts on the saved sources."""
    saved = run if isinstance(run, SavedRun) else open_run(run, settings=settings)
    result = _reaudit(saved, settings or Settings.load()) if reaudit else saved.result
    lang = result.job.lang
    notices = [
        say(lang, "The saved copy is missing or does not match its hash: {source}", source=source)
        for source in damaged_sources(saved)
    ]
    notices += [say(lang, "The bundle's {name} was changed after it was packed.", name=name) for name in saved.altered]
    if saved.bundled and not reaudit:
        notices.append(say(lang, "These verdicts are the bundle's own. Check them with --replay BUNDLE --reaudit."))
    return result.model_copy(update={"notices": (*result.notices, *notices)})


def _reaudit(saved: SavedRun, settings: Settings) -> Result:
    from dossier.api.judging import judge_for
    from dossier.runtime.recheck import Copy, NoCopy, recheck, saved_copies

    result = saved.result
    lang, copies = result.job.lang, saved_copies(result, saved.text)

    def lookup(found: Evidence) -> Copy | NoCopy:
        absent = found.sha256 in saved.left_out
        return NoCopy("its source was left out of the bundle", "unchecked") if absent else copies(found)

    claims = recheck(result, lookup, judge_for(settings), trusted=not saved.bundled)
    moved = sum(old.failed != new.failed for old, new in zip(result.claims, claims, strict=True))
    carried = [source for source in result.sources if source.sha256 not in saved.left_out]
    intact = say(lang, "{part} of {whole}", part=len(carried) - len(damaged_sources(saved)), whole=len(carried))
    figures = (
        (say(lang, "Saved sources that match their hashes"), intact),
        (say(lang, "Claims that passed and now fail, or the reverse"), str(moved)),
    )
    failed = result.status == "complete" and any(claims[index].failed for index in result.placed())
    status = "partial" if failed else result.status
    return result.model_copy(update={"claims": tuple(claims), "figures": figures, "status": status, "reaudited": True})
