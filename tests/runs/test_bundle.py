"""Bundles: what they carry, what they leave out, and what a stranger can put in one."""

import hashlib
import json
import random
import shutil
import zipfile

import pytest

from dossier import api
from dossier.core.events import Finished
from dossier.journal.bundle import LARGEST, pack
from tests.support import results
from tests.support.runs import contents, document, members, zipped
from tests.support.world import ASK_BRIDGE, BRIDGE, command

TOLL, ASK_TOLL = "The Quenby ferry fare is 17 crowns.", "What is the Quenby ferry fare?"


@pytest.fixture
def bundle(world, run, capsys, tmp_path):
    assert command(capsys, "export", run, "--to", "bundle")[:2] == (0, f"{run}.zip\n")
    moved = shutil.move(f"{run}.zip", tmp_path / "sent.zip")
    shutil.rmtree(world.runs)
    return moved


def with_result(files, change):
    *events, last = files["journal.jsonl"].splitlines()
    finished = json.loads(last)
    change(finished["result"])
    return files | {"journal.jsonl": b"\n".join([*events, json.dumps(finished).encode(), b""])}


def test_a_bundle_is_verified_elsewhere_zipped_or_not(world, bundle, capsys, tmp_path):
    files = members(bundle)
    assert {"report.md", "report.html", "journal.jsonl"} < files.keys()
    assert str(tmp_path).encode() not in b"".join(files.values())
    shutil.unpack_archive(bundle, tmp_path / "unpacked")
    for path in (bundle, tmp_path / "unpacked"):
        found = document(capsys, "--replay", path, "--reaudit")
        assert ([claim["verdict"] for claim in found["claims"]], found["notices"]) == (["quoted"] * 3, [])
        assert "bundle's own" in command(capsys, "--replay", path)[1]
        for verb in ("resume", "refresh"):
            assert command(capsys, verb, path)[0] == 2
        assert command(capsys, "ask", path, "Why?")[0] == 2
    assert BRIDGE in command(capsys, "export", bundle, "--to", "md", "-o", "-")[1]
    assert (world.model.log, world.site.requests) == ([], [])


@pytest.mark.parametrize("name", ["sources/", "report.md", "report.html"])
def test_a_changed_member_fails_it(bundle, capsys, name):
    files = members(bundle)
    changed = {key: data.replace(b"1,240", b"1,250") for key, data in files.items() if key.startswith(name)}
    found = document(capsys, "--replay", zipped(bundle, files | changed), "--reaudit", status=3)
    assert ("/bridge" if name == "sources/" else name) in found["notices"][0]


def test_leaving_the_sources_out_confirms_nothing(bundle, capsys):
    files = members(bundle)
    hashes = [name[8:-4] for name in files if name.startswith("sources/")]
    bare = {name: data for name, data in files.items() if not name.startswith("sources/")}
    assert command(capsys, "--replay", zipped(bundle, bare), "--reaudit")[0] == 3
    bare["bundle.json"] = json.dumps(json.loads(files["bundle.json"]) | {"left_out": hashes})
    found = document(capsys, "--replay", zipped(bundle, bare), "--reaudit", status=1)
    assert {claim["verdict"] for claim in found["claims"]} == {"unchecked"}


@pytest.mark.parametrize(
    "forged",
    [
        {},
        {"evidence": []},
        {"verdict": "translated", "original": BRIDGE},
        {"verdict": "derived", "formula": "9000 + 240 = 9240"},
        {"verdict": "derived", "formula": "9240 = 9240", "rests_on": [BRIDGE]},
        {"verdict": "inferred", "rests_on": ["The Varda Bridge is 9,240 metres long, it is said."], "evidence": []},
        {"verdict": "inferred", "rests_on": ["The Varda Bridge is 9,240 metres long."]},
        {"verdict": "unchecked", "evidence": []},
    ],
)
def test_a_forged_verdict_does_not_survive(bundle, capsys, forged):
    def change(result):
        result["claims"][0] |= {"text": "The Varda Bridge is 9,240 metres long.", **forged}

    zipped(bundle, with_result(members(bundle), change))
    assert document(capsys, "--replay", bundle, "--reaudit", status=3)["claims"][0]["verdict"] != "unchecked"


def test_a_table_lends_a_forger_no_verdict(bundle, capsys):
    def change(result):
        result["claims"].append({"text": "The toll is 90 crowns.", "verdict": "derived", "formula": "by code"})
        row = [{"text": "9,240 metres", "claims": [0]}, {"text": "1987", "claims": [1]}]
        table = {"kind": "grid", "header": ["Length", "Year"], "keys": ["length", "year"], "rows": [row]}
        result["body"] = [{"kind": "paragraph", "claims": [1, 2, 3]}, table]
        result["claims"][0]["text"] = "Varda Bridge, Length: 1,240 metres"

    found = document(capsys, "--replay", zipped(bundle, with_result(members(bundle), change)), "--reaudit")
    assert [claim["verdict"] for claim in found["claims"]] == ["unchecked", "quoted", "quoted", "unchecked"]


def test_paths_in_a_bundle_are_never_followed(bundle, capsys, tmp_path):
    secret = tmp_path / "mine.txt"
    secret.write_text(f"{BRIDGE} Canary.")
    named = {"source": str(secret), "sha256": hashlib.sha256(secret.read_bytes()).hexdigest()}

    def change(result):
        result["sources"] += [
            result["sources"][0] | named | {"kind": "file"},
            result["sources"][0] | {"sha256": "../mine"},
        ]
        result["claims"][0]["evidence"][0] |= named
        result["report"] = str(secret)

    zipped(bundle, with_result(members(bundle), change) | {"../escaped.txt": "x", "sources/../../escaped.txt": "x"})
    before = contents(tmp_path)
    assert document(capsys, "--replay", bundle, "--reaudit", status=3)["claims"][0]["verdict"] == "unreadable"
    assert "Canary" not in command(capsys, "export", bundle, "--to", "html", "-o", "-")[1]
    assert contents(tmp_path) == before


def test_what_would_unpack_too_far_is_refused(bundle, capsys):
    files = members(bundle)

    def refusal():
        code, _, err = command(capsys, "--replay", bundle)
        assert code == 1
        return err

    with zipfile.ZipFile(bundle, "a") as archive:
        archive.writestr("filler", b"")
        archive.getinfo("filler").file_size = LARGEST
    assert "unpacks to more than" in refusal()
    zipped(bundle, files | {"journal.jsonl": files["journal.jsonl"] + b"{}\n" * 600_000})
    assert "records" in refusal()
    zipped(bundle, with_result(files, lambda result: result["body"][0].update(claims=[0] * 100_000)))
    assert "repeats itself" in refusal()
    with zipfile.ZipFile(zipped(bundle, files), "a") as archive, pytest.warns(UserWarning, match="Duplicate"):
        archive.writestr("report.md", "Another report")
    assert "two files of one name" in refusal()
    for data in (
        b"",
        b"PK\x03\x04",
        zipped(bundle, {"a.txt": "a"}).read_bytes(),
        zipped(bundle, files).read_bytes()[:-9],
    ):
        bundle.write_bytes(data)
        assert "not a Dossier bundle" in refusal()


def places(value):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(item, dict | list):
            yield from places(item)


def test_no_value_in_a_journal_gives_a_traceback(tmp_path):
    texts = {results.source(address).sha256: text for address, text in results.PAGES.items()}
    path = tmp_path / "odd.zip"
    path.write_bytes(pack([*results.journal(), Finished(at=80, result=results.ferry())], texts, {}, set()))
    files, chance, shown = members(path), random.Random(3), 0
    odd = {str: ["", "http://[", "{x}", "\0", "../x"], list: [[]], type(None): [0, "", -1]}
    odd[int] = odd[float] = [-1, 0, 10**30, 1e308, -1e308, float("nan")]
    for _ in range(30):
        events = [json.loads(line) for line in files["journal.jsonl"].splitlines()]
        for holder, key in chance.sample(list(places(events)), 3):
            holder[key] = chance.choice(odd.get(type(holder[key]), [holder[key]]))
        zipped(path, files | {"journal.jsonl": "".join(f"{json.dumps(event)}\n" for event in events)})
        try:
            saved = api.open_run(path)
        except api.DossierError:
            continue
        assert api.json_document(api.replay(saved, reaudit=True))["report"] == str(path)
        shown += all(api.export(saved, to) is not None for to in ("html", "md", "csv", "bibtex", "csl"))
    assert shown > 7


@pytest.fixture
def private_run(world, capsys, tmp_path):
    folder = tmp_path / "alice" / "papers"
    folder.mkdir(parents=True)
    (folder / "fares.md").write_text(f"# Fares\n\n{TOLL} The ferry master is paid by Zanzibar Holdings.")
    (folder / "divorce.md").write_text("The Quenby ferry is where Xylophone met the lawyer.")
    (folder / "yachts.pdf").write_bytes(b"%PDF-broken")
    return document(capsys, f"{ASK_TOLL} {ASK_BRIDGE}", "--from", folder)["report"]


def test_private_files_stay_out_unless_asked_for(private_run, capsys, tmp_path):
    path = tmp_path / "out.zip"
    command(capsys, "export", private_run, "--to", "bundle", "-o", path)
    carried = b"".join(members(path).values()).decode()
    assert TOLL in carried and "fares.md" in carried
    assert not [word for word in ("Zanzibar", "Xylophone", "divorce", "yachts", "alice") if word in carried]
    code, out, _ = command(capsys, "--replay", path, "--reaudit")
    assert code == 0 and f"{TOLL} [1] *(unchecked)*" in out and f"{BRIDGE} [2]" in out
    assert "what the bundle holds: 1" in out and "check was off" not in out

    command(capsys, "export", private_run, "--to", "bundle", "--include-files", "-o", path)
    carried = b"".join(members(path).values()).decode()
    assert "Zanzibar" in carried and "alice" not in carried
    assert {claim["verdict"] for claim in document(capsys, "--replay", path, "--reaudit")["claims"]} == {"quoted"}


@pytest.mark.parametrize("verb", ["ask", "refresh", "audit"])
def test_they_stay_out_of_the_runs_that_follow(private_run, capsys, tmp_path, verb):
    more = {"ask": [ASK_TOLL], "refresh": [], "audit": ["--from", private_run]}[verb]
    later = document(capsys, verb, private_run, *more)["report"]
    command(capsys, "export", later, "--to", "bundle", "-o", tmp_path / "out.zip")
    carried = b"".join(members(tmp_path / "out.zip").values()).decode()
    assert TOLL in carried
    assert not [word for word in ("Zanzibar", "Xylophone", "divorce", "yachts", str(tmp_path)) if word in carried]
