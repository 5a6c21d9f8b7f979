"""Where settings come from, and `.env` as people save it."""

from pathlib import Path

import pytest

from dossier.api import DossierError, Settings

LINES = "OLLAMA_MODEL=küçük\nREPORT_DIR=my runs\n"


def test_a_flag_beats_the_environment_which_beats_the_file(monkeypatch):
    Path(".env").write_text("DOSSIER_DEPTH=deep\nOUTPUT_LANG=tr\nOLLAMA_MODEL=a\n")
    monkeypatch.setenv("DOSSIER_DEPTH", "standard")
    monkeypatch.setenv("OUTPUT_LANG", "de")
    monkeypatch.setenv("OLLAMA_MODEL", "")
    settings = Settings.load(depth="quick")
    assert (settings.depth, settings.output_lang, settings.ollama_model) == ("quick", "de", "a")


@pytest.mark.parametrize(
    "saved",
    [
        LINES.encode("utf-8-sig"),
        LINES.replace("\n", "\r\n").encode(),
        LINES.replace("\n", "\r").encode(),
        LINES.replace("=", " = ").encode(),
        "export OLLAMA_MODEL=\"küçük\"  # mine\nREPORT_DIR='my runs'".encode(),
        "OLLAMA_MODEL=“küçük”\nREPORT_DIR=my runs".encode(),
        "ollama_model=küçük\nreport_dir=my runs".encode(),
    ],
)
def test_the_file_as_people_save_it(saved):
    Path(".env").write_bytes(saved)
    settings = Settings.load()
    assert (settings.ollama_model, settings.report_dir) == ("küçük", Path("my runs"))


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (LINES.encode("utf-16"), "UTF-8"),
        (LINES.encode("cp1252"), "UTF-8"),
        (b"\nCITATION_STRICT: 1\n", "line 2"),
        (b'OLLAMA_MODEL="open\n', "line 1"),
        (b"CITATION_STRICT=maybe", "CITATION_STRICT"),
        (b"DOSSIER_DENY_DOMAIN=example.org", "DOSSIER_DENY_DOMAINS"),
        (b"DOSSIER_REPORT_DIR=here", "Did you mean REPORT_DIR"),
        (b"DOSSIER_CONTEXT=8k", "whole number"),
        (b"DOSSIER_SINCE=01/03/2024", "such as 2024"),
    ],
)
def test_what_cannot_be_read_is_named(saved, cause):
    Path(".env").write_bytes(saved)
    with pytest.raises(DossierError, match=cause):
        Settings.load()


@pytest.mark.parametrize("written", ["2024-03", "2024-3", "2024/03/01", "20240301", "2024-03-01T00:00:00"])
def test_a_date_with_one_reading_is_read(written):
    assert str(Settings.load(since=written).since) == "2024-03-01"


def test_a_key_and_a_windows_path_are_taken_as_typed():
    Path(".env").write_text('TAVILY_API_KEY=a${b}c\nDOSSIER_CHROMIUM="C:\\tools\\new\\chrome.exe"\n')
    settings = Settings.load()
    assert (settings.secrets(), settings.chromium) == (("a${b}c",), "C:\\tools\\new\\chrome.exe")


def test_a_folder_called_env_is_no_settings_file():
    Path(".env").mkdir()
    assert Settings.load().depth == "standard"
