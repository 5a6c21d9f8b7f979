"""What the server refuses."""

import http.client
import io
import json
import random
import socket
import subprocess
import sys

import httpx2
import pytest
from fastapi import UploadFile
from fastapi.testclient import TestClient

from dossier.api.background import Background
from dossier.core.settings import Settings
from dossier.server.app import create_app
from dossier.server.uploads import LARGEST_REQUEST, keep
from tests.server.served import TOKEN
from tests.support.world import ASK_BRIDGE, command

SECRET = "The vault code is 4,417."


@pytest.fixture(scope="module")
def tokenless(tmp_path_factory):
    return TestClient(create_app(Background(Settings(report_dir=tmp_path_factory.mktemp("runs")))), "http://localhost")


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Host": "localhost.rebound.example"},
        {"Host": "rebound.example@localhost"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "document"},
    ],
)
def test_other_hosts_and_origins_are_refused(tokenless, headers):
    assert tokenless.get("/api/runs", headers=headers).status_code == 403
    assert tokenless.post("/api/runs", data={"goal": ASK_BRIDGE}, headers=headers).status_code == 403


def test_a_link_from_elsewhere_opens_a_page_which_cannot_be_framed(tokenless):
    page = tokenless.get("/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"})
    assert page.status_code == 200 and "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]
    assert "/api/runs/{name}/events" in tokenless.get("/openapi.json").json()["paths"]


def test_with_a_token_everything_needs_it(served):
    with httpx2.Client(base_url=served.url, timeout=60, trust_env=False) as client:
        for path in ("/", "/runs", "/api/runs", "/openapi.json"):
            assert client.get(path).status_code == 401
        assert client.get("/static/%2e%2e/app.py").status_code == 404
        assert client.post("/api/session", headers={"Authorization": "Bearer wrong"}).status_code == 401
        signed = client.post("/api/session", headers={"Authorization": f"Bearer {TOKEN}"})
        assert "httponly" in signed.headers["Set-Cookie"].lower() and TOKEN not in signed.headers["Set-Cookie"]
        assert client.get("/api/runs").status_code == 200
        assert client.get("/api/runs", headers={"Origin": "http://127.0.0.1:1"}).status_code == 403


def test_it_does_not_start_unguarded_or_on_a_taken_port(capsys, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, _, error = command(capsys, "serve", "--port", taken.getsockname()[1])
    assert status == 2 and "--port" in error

    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("It listened."))
    for host in ("0.0.0.0", ""):
        status, _, error = command(capsys, "serve", "--host", host)
        assert status == 2 and "DOSSIER_SERVE_TOKEN" in error
    monkeypatch.setenv("DOSSIER_SERVE_TOKEN", "short")
    assert command(capsys, "serve", "--host", "0.0.0.0")[0] == 2


@pytest.mark.parametrize(("extra", "module"), [("serve", "uvicorn"), ("mcp", "mcp")])
def test_a_missing_extra_gives_the_install_line(capsys, monkeypatch, extra, module):
    monkeypatch.setitem(sys.modules, module, None)
    status, _, error = command(capsys, extra)
    assert status == 2 and f'pip install "dossier-research[{extra}]"' in error


def test_the_plain_command_imports_no_extra():
    code = "import sys, dossier.cli.app, dossier.api.jobs; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "dossier.cli.serve" in loaded and not {"fastapi", "starlette", "uvicorn", "mcp", "temporalio"} & {*loaded}


def test_a_request_can_name_no_path(served):
    home = served.world.runs.parent
    (home / "secret.md").write_text(SECRET)
    (home / "own.toml").write_text('extends = "research"')
    for fields in ({"workflow": "own.toml"}, {"workflow": str(home / "own.toml")}, {"files": str(home / "secret.md")}):
        assert served.http.post("/api/runs", data={"goal": ASK_BRIDGE, **fields}).status_code in (400, 422)

    cited = [home / "secret.md", (home / "secret.md").as_uri(), "secret.md", "../../secret.md"]
    name = served.start("/api/audits", text="\n\n".join(f"{SECRET} ([source]({path}))" for path in cited))
    result = served.result(name)
    assert result["claims"] and not result["sources"]
    assert {claim["verdict"] for claim in result["claims"]} <= {"unreadable", "unresolved", "uncited"}

    (home / "journal.jsonl").write_bytes((served.world.runs / name / "journal.jsonl").read_bytes())
    for run in ("%2e%2e", f"..%2Fruns%2F{name}", f"{name}.md", "%00", "x" * 300, "é" * 119, "字" * 119):
        for path in (f"/api/runs/{run}", f"/api/runs/{run}/events", f"/runs/{run}/report"):
            assert served.http.get(path).status_code == 404, path


def test_any_upload_name_stays_in_its_folder_and_replaces_nothing(tmp_path):
    pieces = ["..", "/", "\\", ".", "~", "C:", "con", "a", " ", "\0", "\n", "\u202e", "ş" * 200, "\ud800"]
    chance = random.Random(8)
    names = ["".join(chance.choices(pieces, k=chance.randint(0, 6))) + "x.md" for _ in range(100)]
    kept = keep([UploadFile(io.BytesIO(), filename=name) for name in names], tmp_path / "files")
    assert len(set(kept)) == 100 and set(kept) == {path for path in tmp_path.rglob("*") if path.is_file()}
    assert all(path.parent == tmp_path / "files" and path.name[0] != "." and path.name.isprintable() for path in kept)


@pytest.mark.parametrize(
    ("path", "fields", "uploads", "says"),
    [
        ("runs", {"goal": " "}, None, "Type a question"),
        ("runs", {"goal": "x" * 50_000}, None, "characters"),
        ("runs", {"goal": "x", "depth": "bottomless"}, None, "depth"),
        ("runs", {"goal": "x", "lang": "../en"}, None, "language code"),
        ("runs", {"goal": "x", "no_web": "true"}, None, "no_web"),
        ("runs", {"goal": "x", "web": "false"}, None, "nothing to read"),
        ("runs", {"goal": "x"}, [("files", ("a.md", "a")), ("files", ("photo.png", "x"))], "photo.png"),
        ("audits", {"text": ""}, None, "Paste a report"),
        ("audits", {}, [("report", ("report.pdf", "not one"))], "report.pdf"),
    ],
)
def test_a_bad_order_is_explained_and_leaves_nothing(served, path, fields, uploads, says):
    before = set(served.world.runs.glob("*"))
    response = served.http.post(f"/api/{path}", data=fields, files=uploads)
    assert response.status_code in (400, 422) and says in response.json()["detail"]
    assert set(served.world.runs.glob("*")) == before


def test_an_upload_past_the_limit_is_refused_before_it_is_read(served):
    connection = http.client.HTTPConnection(served.url.removeprefix("http://"), timeout=30)
    connection.request("POST", "/api/runs", headers={**served.http.headers, "Content-Length": str(LARGEST_REQUEST + 1)})
    response = connection.getresponse()
    assert response.status == 413 and "100 MB" in json.load(response)["detail"]
    connection.close()


def test_an_upload_of_no_stated_length_is_cut_off_at_the_limit(served):
    def body():
        yield b'--x\r\nContent-Disposition: form-data; name="files"; filename="a.txt"\r\n\r\n'
        yield from [b"a" * 1_000_000] * (LARGEST_REQUEST // 1_000_000)

    response = served.http.post(
        "/api/runs", content=body(), headers={"Content-Type": "multipart/form-data; boundary=x"}
    )
    assert response.status_code == 413
