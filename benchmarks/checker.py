"""Both kinds of error of the citation checker, and its speed.

    python benchmarks/checker.py DATA [SET]... [--judge] [--scores FILE] [--errors]

DATA holds `support/`, `web/` and `pdf/`. With no SET, all are run. `--scores` keeps the judge's scores between runs.
"""

import argparse
import json
import time
from pathlib import Path

from checker_sets import SETS

from dossier.core.settings import Settings
from dossier.verify.checker import Cited, check


def remembering_judge(path):
    scores = json.loads(path.read_text()) if path and path.exists() else {}
    loaded = []

    def judge(pairs):
        keys = ["\n".join(pair) for pair in pairs]
        if new := [pair for pair, key in zip(pairs, keys, strict=True) if key not in scores]:
            if not loaded:
                from dossier.models.judge import load_judge

                loaded.append(load_judge(Settings.load().judge_model))
            scores.update(zip(map("\n".join, new), loaded[0](new), strict=True))
            if path:
                path.write_text(json.dumps(scores))
        return [scores[key] for key in keys]

    return judge


def measure(name, cases, judge, errors):
    started = time.process_time()
    findings = [check(case.claim, case.cited, judge=judge) for case in cases]
    seconds = time.process_time() - started
    shown, rates = [], []
    for truth, words in ((True, "true passed"), (False, "false refused")):
        if right := [f.passed == truth for case, f in zip(cases, findings, strict=True) if case.supported == truth]:
            rates.append(100 * sum(right) / len(right))
            shown.append(f"{words} {sum(right)}/{len(right)} ({rates[-1]:.1f}%)")
    if len(rates) == 2:
        shown.append(f"balanced {sum(rates) / 2:.1f}")
    print(f"{name}: {', '.join(shown)}; {len(cases) / seconds:.0f} claims a CPU second", flush=True)
    for case, finding in zip(cases, findings, strict=True):
        if errors and finding.passed != case.supported:
            print(f"  {'REFUSED' if case.supported else 'PASSED'} {case.claim}\n    {finding.reason}")
            for span in finding.spans[:2]:
                print(f"    > {case.cited[span.cited].text[span.start : span.end][:400]}")


def scaling(data):
    """CPU time for one claim against ever longer sources."""
    cases = SETS["wice"](data)
    text = "\n".join(case.cited[0].text for case in cases)
    for size in (100_000, 400_000, 1_600_000):
        started = time.process_time()
        check(cases[0].claim, [Cited("", text[:size])])
        print(f"scaling: {size:,} characters in {time.process_time() - started:.3f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", nargs="*", metavar="SET", help=", ".join([*SETS, "scaling"]))
    parser.add_argument("--judge", action="store_true")
    parser.add_argument("--scores", type=Path)
    parser.add_argument("--errors", action="store_true", help="show each wrong verdict")
    given = parser.parse_args()
    if unknown := set(given.sets) - {*SETS, "scaling"}:
        parser.error(f"no such set: {', '.join(sorted(unknown))}")
    judge = remembering_judge(given.scores) if given.judge else None
    check("The rules are loaded before 1 clock starts.", [Cited("", "They are.")])
    for name in given.sets or [*SETS, "scaling"]:
        if name == "scaling":
            scaling(given.data)
        else:
            measure(name, SETS[name](given.data), judge, given.errors)


if __name__ == "__main__":
    main()
