"""The HTTP API, against the real command."""

import asyncio
import io
import json
import re
import shlex
import shutil
import signal
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import docx
import pytest

from dossier import api
from dossier.api import attending
from dossier.api.background import Background
from dossier.api.tickets import Ticket
from dossier.core.results import Job
from tests.server.served import TOKEN, Served
from tests.support.model_server import text_of
from tests.support.scripted import act
from tests.support.world import ASK_BRIDGE, ASK_HARBOUR, ASK_TOWER, BRIDGE, HARBOUR, TOWER

LEASE = "The rent in the lease for the Zyxquor flat is $2,400 a month."


def test_a_run_is_answered_exported_followed_up_and_found(served):
    name = served.start(goal=ASK_BRIDGE, depth="quick")
    assert BRIDGE in served.result(name)["answer"]
    assert served.journal(name)[0]["settings"]["depth"] == "quick"
    assert BRIDGE in served.http.get(f"/api/runs/{name}/export/md").text
    bundle = served.http.get(f"/api/runs/{name}/export/bundle")
    assert "journal.jsonl" in zipfile.ZipFile(io.BytesIO(bundle.content)).namelist()
    assert served.http.get(f"/api/runs/{name}/export/exe").status_code == 400

    later = served.start(f"/api/runs/{name}/follow-ups", goal=ASK_TOWER)
    assert TOWER in served.result(later)["answer"]
    found = [run["name"] for run in served.http.get("/api/runs", params={"q": "orla 1987"}).json()]
    assert later in found and name not in found
    assert served.http.post(f"/api/runs/{name}/resume").status_code == 400


def test_twenty_clients_each_get_the_whole_journal_and_one_can_rejoin(served, pause):
    served.world.script.researcher = pause
    name = served.start(goal=ASK_BRIDGE)
    streams = [served.events(name) for _ in range(20)]
    firsts = [next(stream) for stream in streams]
    pause.lifted.set()
    with ThreadPoolExecutor(20) as pool:
        seen = [[first, *rest] for first, rest in zip(firsts, pool.map(list, streams), strict=True)]
    journal = served.journal(name)
    for events in seen:
        assert [data["entry"] for kind, _, data in events if kind == "step"] == journal
        assert events[-1][2]["state"] == "complete"
    rejoined = served.events(name, **{"Last-Event-ID": "5"})
    assert [data["entry"] for kind, _, data in rejoined if kind == "step"] == journal[5:]


def test_runs_queue_and_can_be_cancelled_and_resumed_while_audits_pass_them(served, pause):
    served.world.script.researcher = pause
    first, second = served.start(goal=ASK_BRIDGE), served.start(goal=ASK_HARBOUR)
    assert pause.reached.wait(60)
    states = {run["name"]: run["state"] for run in served.http.get("/api/runs").json()}
    assert (states[first], states[second]) == ("running", "queued")
    assert served.http.get(f"/api/runs/{first}/result").status_code == 400
    audit = served.start("/api/audits", text=f"{TOWER} [1]\n\n[1] {served.world.site.url('tower')}")
    assert served.until(audit)["state"] == "complete"

    for name in (second, first):
        assert served.http.post(f"/api/runs/{name}/cancel").json()["state"] == "cancelled"
    assert served.result(first)["interrupted"]
    pause.lifted.set()
    for name, answer in ((first, BRIDGE), (second, HARBOUR)):
        served.start(f"/api/runs/{name}/resume")
        assert answer in served.result(name)["answer"]


def test_restarts_take_up_running_and_queued_runs_but_not_cancelled_ones(world, pause):
    world.script.researcher = pause
    with Served(world) as before:
        running, queued, cancelled = (before.start(goal=goal) for goal in (ASK_BRIDGE, ASK_TOWER, ASK_HARBOUR))
        before.http.post(f"/api/runs/{cancelled}/cancel")
        assert pause.reached.wait(60)
        [planned] = world.asked("planner")
        before.stop(signal.SIGKILL)
    pause.reached.clear()
    with Served(world) as between:
        assert pause.reached.wait(60)
        watching = between.events(running)
        next(watching)
        between.process.terminate()
        assert all(data["state"] == "running" for kind, _, data in watching if kind == "status")
    pause.lifted.set()
    with Served(world) as after:
        assert BRIDGE in after.result(running)["answer"] and TOWER in after.result(queued)["answer"]
        assert after.until(cancelled)["state"] == "cancelled"
    assert world.asked("planner").count(planned) == 1


def test_the_plan_waits_to_be_edited(served):
    name = served.start(goal=ASK_BRIDGE, review_plan=True)
    question = served.until(name, "waiting")["question"]
    assert question["lines"] == [ASK_BRIDGE]

    def reply(question, *lines):
        return served.http.post(f"/api/runs/{name}/reply", json={"question": question, "lines": lines}).status_code

    assert [reply("stale", ASK_TOWER), reply(question["id"], " "), reply(question["id"], ASK_TOWER)] == [400, 400, 204]
    assert served.result(name)["queries"] == [ASK_TOWER]


def ask_about_the_flat(query):
    def planner(body):
        if "Zyxquor" in text_of(body) and query not in str(body["messages"]):
            return act(body, "spawn_researchers", questions=[query])
        return None

    return planner


@pytest.mark.parametrize("answer", ["yes", "unasked"])
def test_a_query_drawn_from_an_upload_goes_out_only_if_approved(served, answer):
    query = f"What do flats near Zyxquor {answer}ville cost?"
    served.world.script.planner = ask_about_the_flat(query)
    upload = [("files", ("lease.md", LEASE))]
    name = served.start(goal="What is the rent in my lease?", uploads=upload, ask_first=answer != "unasked")
    for kind, _, status in served.events(name):
        if kind == "status" and (question := status["question"]):
            served.http.post(f"/api/runs/{name}/reply", json={"question": question["id"], "lines": [query]})
    assert (query in served.result(name)["withheld"]) == (answer != "yes")
    assert served.world.site.saw(f"{answer}ville") == (answer == "yes")


async def test_an_unanswered_question_frees_the_queue_and_sends_nothing(world, monkeypatch):
    monkeypatch.setattr(attending, "PATIENCE_MINUTES", 0)
    runs = Background(world.settings())
    with runs.new_folder() as path:
        runs.submit(path, Ticket(job=Job(goal=ASK_BRIDGE, review_plan=True)))
    await runs.wait(path.name)
    assert "Nobody reviewed the plan" in runs.status(path.name).message
    assert not world.site.queries
    assert not await attending.Attendant(approves=True).approve("a private word")


def test_a_dropped_word_report_is_audited_against_dropped_sources(served):
    report, document = io.BytesIO(), docx.Document()
    for line in (f"{LEASE.replace('2,400', '2,900')} [1]", "Sources", "[1] lease.md"):
        document.add_paragraph(line)
    document.save(report)
    uploads = [("report", ("Q3 report.docx", report.getvalue())), ("files", ("lease.md", LEASE.encode("utf-16")))]
    result = served.result(served.start("/api/audits", uploads=uploads, web=False))
    assert result["goal"] == "Q3 report.docx"
    assert [claim["verdict"] for claim in result["claims"]] == ["conflict"]


async def test_with_workers_runs_are_handed_over_and_read_from_their_folders(world):
    handed = []

    async def hand_over(job, settings, folder):
        handed.append((job.kind, settings.depth))
        return await api.run_job(job, settings, api.Session(folder=folder))

    runs, names = Background(world.settings(), hand_over=hand_over), []
    audit = Ticket(job=Job(kind="audit", goal="pasted"), text=f"{TOWER} [1]\n\n[1] {world.site.url('tower')}")
    for ticket in (Ticket(job=Job(goal=ASK_BRIDGE), depth="quick"), audit):
        with runs.new_folder() as path:
            names.append(runs.submit(path, ticket).name)
    Background(world.settings(), hand_over=hand_over).recover()  # a second server finds them taken
    await asyncio.gather(*map(runs.wait, names))
    assert [runs.status(name).state for name in names] == ["complete", "complete"]
    assert handed == [("research", "quick"), ("audit", "standard")]
    audited = runs.folder(names[1])
    assert audited.beside("md").read_text(encoding="utf-8").startswith("# Audit of report.md")
    bundle = zipfile.ZipFile(io.BytesIO(api.export(audited.path, "bundle", settings=runs.settings)))
    assert str(world.runs).encode() not in bundle.read("journal.jsonl")


def test_a_mistaken_order_is_explained_in_the_apis_own_terms(served):
    assert "as a form" in served.http.post("/api/runs", json={"goal": ASK_BRIDGE}).json()["detail"]
    served.until(name := served.start(goal=ASK_BRIDGE))
    refused = served.http.post(f"/api/runs/{name}/follow-ups", data={"goal": " "})
    assert refused.json() == {"detail": "Type a question or a topic."}


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl on PATH")
def test_the_manuals_curl_examples_run(served):
    manual = (Path(__file__).parents[2] / "docs" / "serving.md").read_text(encoding="utf-8")
    script = re.search(r"```sh\n(run=.*?)```", manual, re.S)[1].replace("localhost:8600", served.url)
    script = re.sub(r'goal="[^"]*"', f'goal="{ASK_BRIDGE}"', script).replace("python", shlex.quote(sys.executable))
    script = script.replace("curl ", f"curl --fail --noproxy '*' --oauth2-bearer {TOKEN} ")
    out = subprocess.run(["sh", "-ec", script], capture_output=True, check=True, timeout=120).stdout.decode()
    assert f'"answer":"{BRIDGE} [1]"' in out
    audit = served.result(json.loads(out[out.rindex('{"name"') :])["name"])
    assert [(claim["text"], claim["verdict"]) for claim in audit["claims"]] == [(BRIDGE, "quoted")]
