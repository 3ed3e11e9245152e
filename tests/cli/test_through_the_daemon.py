import cv2
import numpy as np
import pytest
from tests.operations.doubles import ENGINE, Door, admitted

from veinlock.operations.host import Host


@pytest.fixture(autouse=True)
def host(state):
    with Host(state, Door(), engine=ENGINE) as host:
        yield host


def test_a_hand_enrolled_from_the_camera_is_identified_at_once(veinlock, host, tmp_path):
    assert "placement 3" in veinlock("enroll", "Cy").err
    assert admitted(host.snapshot)[7] == "Cy"
    cv2.imwrite(str(tmp_path / "seven.png"), np.full((120, 160), 7, np.uint8))
    assert veinlock("identify", "--json", tmp_path / "seven.png").json[0]["person"] == "Cy"


def test_capture_adds_private_pictures_to_a_folder_per_hand_and_is_logged(veinlock, tmp_path):
    for _ in range(2):
        assert veinlock("capture", "017", "--out", tmp_path / "set", "--count", 2).status == 0
    pictures = sorted((tmp_path / "set" / "017_left").iterdir())
    assert [path.name for path in pictures] == ["001.png", "002.png", "003.png", "004.png"]
    assert {path.stat().st_mode & 0o777 for path in pictures} == {0o600}
    assert (cv2.imread(str(pictures[0]), cv2.IMREAD_GRAYSCALE) == 7).all()
    assert len(veinlock("log", "--json", "--kind", "pictures_taken").json) == 2


def test_a_label_cannot_lead_out_of_the_set(veinlock, tmp_path):
    assert veinlock("capture", "../up", "--out", tmp_path / "set").status == 2


def test_the_lockout_is_cleared_and_the_time_set(veinlock, host):
    host.save_counters("lockout", {"misses": 5})
    assert veinlock("clear-lockout").status == 0
    assert host.counters("lockout") == {}
    assert veinlock("set-time", "2031-05-06 07:08").status == 0
    assert veinlock("log", "--json").json[-1]["time"].startswith("2031-05-06T07:08")
