"""The optional second opinion."""

from dossier.core.settings import Settings
from dossier.verify.findings import Judge


def judge_for(settings: Settings) -> Judge | None:
    if not settings.judge:
        return None
    from dossier.models.judge import load_judge

    return load_judge(settings.judge_model)
