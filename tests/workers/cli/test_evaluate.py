import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from agnus.errors import BadInput
from feedback.scoring.rows import read_labels, to_row
from tests.feedback.scoring.made_labels import label, taste
from workers.cli import app

ROWS = [to_row(each) for each in taste(110, likes={"has_fix": True}, dislikes={})]


def jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "comments.jsonl").write_text(jsonl(ROWS))
    return path


@pytest.fixture
def evaluate(file, monkeypatch):
    monkeypatch.setenv("AGNUS_EMBEDDING_MODEL", "off")
    return lambda *options: CliRunner().invoke(
        app, ["evaluate", str(file), *options], catch_exceptions=False
    )


def test_json_gives_each_figure_with_its_interval_beside_posting_everything(evaluate):
    result = json.loads(evaluate("--format", "json").stdout)
    for name in (
        "auc",
        "within_repository_auc",
        "base_rate",
        "precision",
        "recall",
        "posted_share",
    ):
        assert result["intervals"][name][0] <= result[name] <= result["intervals"][name][1]
    assert result["precision"] > result["posting_everything"]["precision"] == 0.5


def test_a_model_that_cannot_be_prepared_is_named_and_done_without(evaluate, monkeypatch, tmp_path):
    monkeypatch.setenv("AGNUS_EMBEDDING_MODEL", str(tmp_path))
    done = evaluate()
    assert "must hold tokenizer.json" in done.stderr
    assert "within_repository_auc" in done.stdout


@pytest.mark.parametrize(("name", "mark"), [("curve.PNG", b"\x89PNG"), ("curve.svg", b"<svg")])
def test_the_extension_picks_the_kind_of_picture(evaluate, tmp_path, name, mark):
    evaluate("--plot", str(tmp_path / name))
    assert mark in (tmp_path / name).read_bytes()[:400]


@pytest.mark.parametrize("name", ["curve.txt", "missing/curve.png"])
def test_a_picture_that_cannot_be_drawn_is_refused(evaluate, tmp_path, name):
    with pytest.raises(BadInput, match="Cannot draw"):
        evaluate("--plot", str(tmp_path / name))


def test_a_picture_without_matplotlib_says_how_to_install_it(evaluate, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(BadInput, match=r'pip install "\.\[plot\]"'):
        evaluate("--plot", str(tmp_path / "curve.png"))


def test_a_file_as_people_save_it_gives_the_same_result(evaluate, file):
    clean = evaluate().stdout
    rows = [{name.upper(): value for name, value in row.items()} for row in reversed(ROWS)]
    text = jsonl(row | {"SIGNAL": row["SIGNAL"].title()} for row in rows)
    file.write_text(text.replace("\n", "\r\n\r\n"), encoding="utf-8-sig")
    assert evaluate().stdout == clean


@pytest.mark.parametrize(
    "time",
    [
        *("2025-03-04 09:00", "2025/03/04 10:00+01:00", "2025.3.4 9:00:00.000 UTC", "20250304T09"),
        *("4 Mar 2025 09:00 GMT", "March 4th, 2025 at 9:00 AM", "04-MAR-2025 12:00 pm +03"),
        *("Tue, 04 Mar 2025 04:00:00 -0500", "Tue Mar 4 10:00:00 2025 +0100", 1741078800),
    ],
)
def test_a_time_may_be_spelled_in_several_ways(file, time):
    file.write_text(jsonl([ROWS[0] | {"created_at": time}]))
    assert read_labels(file)[0].created_at.timestamp() == 1741078800


def test_an_export_loses_nothing(file):
    texts = dict.fromkeys(
        ["file", "suggestion", "code", "source", "rule_id", "signature"], "é\u2028"
    )
    numbers = {"confidence": 0.8, "siblings": 4, "weight": 20, "vector": [0.6, 0.8]}
    full = label("ignored", category="style", severity="info", has_fix=True, **texts, **numbers)
    file.write_text(json.dumps(to_row(full), ensure_ascii=False), encoding="utf-8")
    assert read_labels(file) == [full]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("{", "not JSON"),
        pytest.param("[" * 100_000, "not JSON", id="deep"),
        ("[]", "not a JSON object"),
        ({"signal": "maybe"}, "signal"),
        ({"description": None}, "description"),
        ({"confidence": float("nan")}, "confidence"),
        ({"created_at": "03/04/2025"}, "year first"),
        ({"created_at": "Monday"}, "year first"),
        ({"created_at": "4 Mar 2025 09:00 CST"}, "zone as an offset"),
        (ROWS[0], "repeats the id on line 1"),
    ],
)
def test_a_bad_row_is_named_by_its_line(file, row, cause):
    text = row if isinstance(row, str) else json.dumps(ROWS[1] | row)
    file.write_text(f"{json.dumps(ROWS[0])}\n\n{text}\n")
    with pytest.raises(BadInput, match=f"line 3: .*{cause}"):
        read_labels(file)


def test_an_empty_file_exits_with_2_and_needs_no_django(file):
    file.write_text("\n")
    code = "import sys; sys.modules['django'] = None; from workers.cli import main; main()"
    command = [sys.executable, "-c", code, "evaluate", file]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (2, f"agnus: {file} has no rows.\n")
