import os
import stat
from contextlib import closing
from pathlib import Path

import pytest

from dossier import api
from dossier.core.errors import UsageError
from dossier.sources.library import Library
from dossier.sources.read import Reader
from tests.support.documents import read
from tests.support.world import ASK_BRIDGE


class CountingReader(Reader):
    """Parses in this process, and notes what it was asked for."""

    def __init__(self):
        super().__init__()
        self.names = []

    async def parse(self, data, *, name, **options):
        self.names.append(Path(name).name)
        return read(data, name, **options)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


async def opened(paths, cache=None, reader=None):
    return closing(await Library.open(paths, reader or CountingReader(), cache))


def found(library, query):
    return [passage.text for passage in library.search(query, 5)]


async def test_files_are_searched_and_those_skipped_are_named(tmp_path):
    write(tmp_path, {"a/lease.md": "The multi-year rent is 900.", "b.pdf": "%PDF-1.4", "c.jpg": "x"})
    async with Reader() as reader:
        with await opened([tmp_path, tmp_path / "a/lease.md", tmp_path / "gone.txt"], reader=reader) as library:
            [passage] = library.search('rents "multi-year" AND (NEAR* ^', 5)
            assert library.sources == [passage.source] and passage.source.private
            assert library.document(passage.source).text[passage.start : passage.end] == "The multi-year rent is 900."
            failures = {Path(unread.source).name: unread.failure for unread in library.skipped}
            assert failures == {"b.pdf": "broken", "c.jpg": "unsupported", "gone.txt": "missing"}
            assert found(library, "?") == []


async def test_only_what_was_given_is_read(tmp_path):
    unseen = (".env", ".git/notes.txt", "~$lease.txt", "node_modules/a.md", "id_rsa", "../outside/diary.txt")
    folder = write(tmp_path / "given", {"lease.txt": "marker in the lease"} | dict.fromkeys(unseen, "marker secret"))
    (folder / "diary.txt").symlink_to(tmp_path / "outside/diary.txt")
    (folder / "more").symlink_to(tmp_path / "outside")
    (folder / "settings.txt").symlink_to(folder / ".env")
    (folder / "loop").symlink_to(folder)
    with await opened([tmp_path / "outside"], tmp_path / "cache") as library:
        assert found(library, "marker") == ["marker secret"]
    with await opened([folder], tmp_path / "cache") as library:
        assert found(library, "marker") == ["marker in the lease"]
        assert {Path(u.source).name for u in library.skipped if u.failure == "refused"} == {"diary.txt", "more"}
    with await opened([folder / "diary.txt"]) as library:
        assert found(library, "marker") == ["marker secret"]


async def test_only_changes_are_read_again_and_deleted_words_leave_the_cache(tmp_path):
    files = {"same.txt": "rent stays", "edited.txt": "rent 900", "deleted.txt": "rent zanzibar", "bad.json": "{"}
    folder, cache = write(tmp_path / "files", files), tmp_path / "cache"
    with await opened([folder], cache) as library:
        assert len(library.sources) == 3
    before = (folder / "edited.txt").stat()
    write(folder, {"edited.txt": "rent 950", "new.txt": "rent new"})
    os.utime(folder / "edited.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    (folder / "deleted.txt").unlink()
    reader = CountingReader()
    with await opened([folder], cache, reader) as library:
        assert sorted(reader.names) == ["edited.txt", "new.txt"]
        assert sorted(found(library, "rent")) == ["rent 950", "rent new", "rent stays"]
        assert [unread.failure for unread in library.skipped] == ["broken"]
    [index] = (cache / "library").iterdir()
    assert b"zanzibar" not in index.read_bytes()
    assert [stat.S_IMODE(path.stat().st_mode) for path in (index.parent, index)] == [0o700, 0o600]


async def test_a_run_keeps_its_view_while_another_updates_the_index(tmp_path):
    folder = write(tmp_path / "files", {"a.txt": "rent 900"})
    with await opened([folder], tmp_path / "cache") as first:
        write(folder, {"a.txt": "rent 1000"})
        with await opened([folder], tmp_path / "cache") as second:
            assert (found(first, "rent"), found(second, "rent")) == (["rent 900"], ["rent 1000"])


async def test_a_damaged_index_is_rebuilt_and_an_unusable_cache_is_named(tmp_path):
    folder = write(tmp_path / "files", {"a.txt": "rent 900"})
    for _ in range(2):
        with await opened([folder], tmp_path / "cache") as library:
            assert found(library, "rent") == ["rent 900"]
        next((tmp_path / "cache/library").iterdir()).write_bytes(b"damaged" * 1000)
    with pytest.raises(UsageError, match="DOSSIER_CACHE_DIR"):
        await opened([folder], folder / "a.txt")


async def test_the_row_comes_from_the_right_company_and_period(tmp_path):
    filler = "The company sells boats, and its net sales depend on the season. " * 25
    for n, (company, day) in enumerate((c, d) for c in ("Acme", "Borealis") for d in ("April 1", "July 1")):
        table = f"| | Three Months Ended {day}, 2023 |\n|-|-|\n| Total net sales | {n}00 |"
        write(tmp_path, {f"{n}.md": f"{company} Inc., period ended {day}, 2023\n\n{filler}\n\n{table}"})
    with await opened([tmp_path]) as library:
        [passage] = library.search("What were Borealis's total net sales in the quarter ended July 1, 2023?", 1)
    assert passage.text == "| Total net sales | 300 |"
    assert "July 1, 2023" in passage.context


async def test_earlier_runs_and_a_saved_pages_assets_are_no_sources(world, tmp_path):
    await api.research(ASK_BRIDGE)
    page = "<p>The toll is 3 euros.</p>"
    write(tmp_path, {"toll.html": page, "toll_files/ad.html": page, "diary/journal.jsonl": '{"type": "started"}'})
    with await opened([tmp_path]) as library:
        assert [Path(source.source).name for source in library.sources] == ["journal.jsonl", "toll.html"]
        assert [unread.source for unread in library.skipped] == [str(world.runs)]


@pytest.mark.parametrize(
    ("question", "figure"),
    [
        ("What were Norrby's net sales in the latest report?", "720"),
        ("What was Norrby's revenue in the most recent report?", "720"),
        ("What was Norrby's revenue in the report of December 30, 2023?", "610"),
        ("What did Selm spend on R&D in the latest report?", "55"),
    ],
)
async def test_the_latest_edition_and_a_row_in_other_words(tmp_path, question, figure):
    def report(name, day, sales, research):
        rows = f"| | Amount |\n|-|-|\n| Net sales | {sales} |\n| Research and development | {research} |"
        return f"# {name} report of {day}\n\n## Staff\n\n{name} spends little on travel.\n\n## Figures\n\n{rows}"

    files = {
        "1.md": report("Norrby", "December 30, 2023", 610, 41),
        "2.md": report("Norrby", "March 29, 2024", 720, 42),
        "3.md": report("Selm", "June 28, 2024", 830, 55),
    }
    with await opened([write(tmp_path, files)]) as library:
        assert f"| {figure} |" in found(library, question)[0]
