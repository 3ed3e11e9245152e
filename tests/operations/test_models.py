import io
from dataclasses import replace

import pytest
from tests.operations.doubles import ENGINE, Model, admitted, admitted_by, direct

from veinlock.errors import VeinlockError
from veinlock.operations import health, models, recognition
from veinlock.operations.session import connect

EVERYONE = {0: "Ada", 2: "Ben"}


def test_a_running_door_changes_model_and_back_with_nobody_enrolling_again(host, state):
    session = host.session("test")
    for change, identity in [
        ((models.install, io.BytesIO(b"model one")), "one"),
        ((models.install, io.BytesIO(b"model two")), "two"),
        ((models.undo,), "one"),
        ((models.reset,), "shipped"),
    ]:
        assert session.call(*change).doubtful == ()
        assert (host.snapshot.model.identity, admitted(host.snapshot)) == (identity, EVERYONE)
    assert [path.read_text() for path in state.glob("*.onnx")] == ["model one"]


def test_a_file_that_is_no_model_changes_nothing(session, state):
    with pytest.raises(VeinlockError, match="not a model"):
        session.call(models.install, io.BytesIO(b"junk"))
    assert session.call(health.status).model == "shipped"
    assert not list(state.glob("*.onnx"))


def test_a_swapped_model_file_is_refused_until_the_model_is_reset(state):
    with direct(state) as session:
        session.call(models.install, io.BytesIO(b"model one"))
    next(state.glob("*.onnx")).write_text("model lenient")
    with pytest.raises(VeinlockError, match="model reset"):
        admitted_by(state)
    with direct(state) as session:
        session.call(models.reset)
    assert admitted_by(state) == EVERYONE


def test_a_new_shipped_model_remakes_the_templates_once(state, tmp_path):
    (tmp_path / "upgraded").write_text("model upgraded")
    regions_read = []
    engine = replace(
        ENGINE,
        load_model=lambda _: Model(tmp_path / "upgraded"),
        read_hand=lambda region: regions_read.append(region) or ENGINE.read_hand(region),
    )
    for _ in range(2):
        with connect(state, engine=engine) as session:
            assert session.call(recognition.load) == 2
    assert len(regions_read) == 6
