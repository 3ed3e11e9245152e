import csv
import stat

import pytest
from tests.hands import save_set

from veinlock_train.cli import eval_main


@pytest.fixture(scope="module")
def manifest(tmp_path_factory):
    folder = save_set(tmp_path_factory.mktemp("hands"), (1, 2, 7), 2)
    (folder / "=1+1 <script>.png").write_bytes(b"not an image")
    rows = [
        "p1/0.png,a,gallery",
        "p2/0.png,b,gallery",
        "p1/1.png,a,probe",
        "p7/1.png,c,probe",
        "=1+1 <script>.png,b,probe",
    ]
    (folder / "list.csv").write_text("\n".join(["path,hand,role", *rows]))
    return folder / "list.csv"


def test_every_pair_is_scored_and_a_refusal_is_an_error(manifest, tmp_path, capsys):
    assert eval_main([str(manifest), "--scores", str(tmp_path / "s.csv")]) == 0
    header, *rows = csv.reader((tmp_path / "s.csv").read_text().splitlines())
    scores = {(probe, gallery): score for probe, gallery, score in rows}
    assert (header, len(scores)) == (["probe", "gallery", "score"], 6)
    assert (
        scores.pop(("'=1+1 <script>.png", "p1/0.png")) == scores.pop(("'=1+1 <script>.png", "p2/0.png")) == ""
    )
    assert float(scores.pop(("p1/1.png", "p1/0.png"))) > 5 + max(map(float, scores.values()))
    lines = {
        name: value.strip()
        for name, value in (line.split(":", 1) for line in capsys.readouterr().out.splitlines())
    }
    assert lines["EER"].startswith("50.000%")
    assert lines["Frames that open the door"] == "50.00% (1 of 2)"
    assert lines["Strangers admitted"] == "0.00% (0 of 1)"
    assert lines["Images refused"].endswith("1 unreadable")


def test_the_report_is_one_private_file_in_which_names_stay_text(manifest, tmp_path):
    assert eval_main([str(manifest), "--report", str(tmp_path / "r.html")]) == 0
    page = (tmp_path / "r.html").read_text()
    assert "&lt;script&gt;" in page and "<script" not in page
    assert page.count('src="') == page.count('src="data:image') >= 4
    assert stat.S_IMODE((tmp_path / "r.html").stat().st_mode) == 0o600


def test_one_hand_is_too_few_to_measure(tmp_path, capsys):
    assert eval_main([str(save_set(tmp_path, (1,), 2))]) == 2
    assert "at least two hands" in capsys.readouterr().err
