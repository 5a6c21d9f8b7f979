import io

import pytest

from dossier.api.checks import BadLine, check_lines

LINE = '{"id": 7, "claim": "The café opened in 1902.", "source": "In 1902 the café opened."}\r\n'


def answers(data):
    return list(check_lines(io.BufferedReader(io.BytesIO(data))))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_gives_the_same_answer(encoding):
    (answer,) = answers(LINE.encode(encoding))
    assert (answer["id"], answer["verdict"], answer["quote"]) == (7, "supported", "In 1902 the café opened.")


def test_a_bad_line_is_named_and_the_rest_are_checked():
    bad, good = answers(LINE.encode("cp1252") + LINE.encode())
    assert isinstance(bad, BadLine) and "UTF-8" in bad.problem and good["verdict"] == "supported"
