"""The callbacks, in the real trainers. A batch takes 0.04 s to load, and a checkpoint 0.3 s to save."""

from pathlib import Path

import pytest
from conda_tools import need, tools_python

HERE = Path(__file__).parent


def check_fit(job, checkpoint):
    ranges, run = job.ranges(), job.report()["run"]
    assert (job.row()["project"], run["state"], run["last_step"]) == ("fits", "succeeded", 4)
    assert (run["checkpoint"]["step"], run["checkpoint"]["path"]) == (4, str(job.folder / "saved" / checkpoint))
    assert Path(run["checkpoint"]["path"]).exists() and len(job.marks("checkpoint")) == 2
    assert ranges["loss"] == (3, 3) and "examples_per_second" in ranges and "phase.evaluation" in ranges
    assert ranges["phase.checkpoint"][0] >= 0.3 and ranges["phase.data"][0] >= 0.04 and ranges["input_wait"][0] >= 0.04
    assert ranges["phase.compute"][0] < 0.04
    return ranges


@pytest.mark.parametrize(("package", "devices"), [("lightning.pytorch", 2), ("pytorch_lightning", 1)])
def test_lightning(job, package, devices):
    need(package.split(".")[0])
    job.launch(tools_python(), HERE / "fit_lightning.py", package, devices)
    ranges = check_fit(job, "epoch=0-step=4.ckpt")
    assert (ranges["app.val_loss"], "phase.backward" in ranges) == ((7, 7), devices > 1)
    assert {"width": "4", "batch_size": "2", "world_size": str(devices)}.items() <= job.params().items()


def test_hugging_face(job):
    need("transformers", "accelerate")
    job.launch(tools_python(), HERE / "fit_huggingface.py", HF_HUB_OFFLINE="1")
    assert check_fit(job, "checkpoint-4")["app.eval_loss"] == (3, 3)
    assert {"batch_size": "2", "gradient_accumulation_steps": "2"}.items() <= job.params().items()
