import onnx
import pytest
from tests.hands import frame, hand_in, save_set

from veinlock.recognition.gallery import Gallery
from veinlock.recognition.model import Model
from veinlock.recognition.scorer import threshold
from veinlock_export import export
from veinlock_export.cli import main
from veinlock_train.checkpoint import Checkpoint
from veinlock_train.cli import train_main
from veinlock_train.networks.catalogue import new_network
from veinlock_train.recipe import load_recipe


def _untrained(folder, name, **changes):
    recipe = load_recipe(name).model_copy(update={"steps": {}} | changes)
    Checkpoint(recipe, new_network(recipe).state_dict(), 0, {}).save(folder)
    return folder


def _export(run, *options):
    return main([str(run), "--out", str(run / "m.onnx"), "--hands", "8", *options])


def test_smoke_trains_and_exports_a_static_int8_model_that_a_door_can_load(tmp_path, capsys):
    assert train_main(["smoke", "--out", str(tmp_path)]) == 0
    assert _export(tmp_path) == 0
    assert "GMAC" in capsys.readouterr().out
    graph = onnx.load(tmp_path / "m.onnx").graph
    dequantised = {node.output[0] for node in graph.node if node.op_type == "DequantizeLinear"}
    convolutions = [node for node in graph.node if node.op_type == "Conv"]
    assert convolutions and all({*node.input[:2]} <= dequantised for node in convolutions)
    probe = Model(tmp_path / "m.onnx").encode(hand_in(frame(1, 0)))
    assert [grid.descriptors.shape[0] for grid in probe.grids] == [1, 4]
    assert probe.vector.shape == (128,)


def test_ones_own_hands_never_loosen_the_threshold(tmp_path):
    run = _untrained(tmp_path, "fine-tune")
    assert _export(run) == 0
    before = Model(run / "m.onnx").card
    assert _export(run, "--data", str(save_set(tmp_path / "own", range(1, 7)))) == 0
    after = Model(run / "m.onnx").card
    assert (after.scorer, after.tails[:2]) == (before.scorer, before.tails)
    assert after.tails[2].source == "6 real hands"
    assert threshold(after.tails, 1e-5, 300) >= threshold(before.tails, 1e-5, 300)


def test_a_model_that_int8_ruins_is_refused(tmp_path, monkeypatch, capsys):
    quantise = export.to_int8
    monkeypatch.setattr(  # ranges measured on the wrong inputs leave no resolution for real ones
        export,
        "to_int8",
        lambda network, feeds: quantise(network, [{k: 300 * v for k, v in feeds[0].items()}]),
    )
    assert _export(_untrained(tmp_path, "fine-tune")) == 1
    assert "made the model worse" in capsys.readouterr().err
    assert not (tmp_path / "m.onnx").exists()


def test_the_papers_model_runs_on_the_device_with_its_vector_alone(tmp_path):
    assert _export(_untrained(tmp_path, "paper", width=2)) == 0
    model = Model(tmp_path / "m.onnx")
    own, other = (model.encode(hand_in(frame(person, 0))) for person in (1, 2))
    same, different = Gallery(model, {}).scores(own, [own.template, other.template])
    assert own.grids == () and same > different
    assert Gallery(model, {"1": 13 * [own.template]}).identify(other).hand_id is None


@pytest.mark.parametrize(
    ("name", "changes", "cause"),
    [("smoke", {"steps": {"maps": 5}}, "unfinished"), ("ei-verf", {"width": 4}, "workstation only")],
)
def test_a_run_that_cannot_be_exported_says_why(tmp_path, capsys, name, changes, cause):
    assert _export(_untrained(tmp_path, name, **changes)) == 2
    assert cause in capsys.readouterr().err
