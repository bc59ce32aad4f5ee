"""A callback for Lightning: `Trainer(callbacks=[InquestCallback()])`."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from importlib.util import find_spec
from typing import Any

from ._current import add_config
from ._logging import log_checkpoint, log_metrics
from ._trainers import StepTimer, init_for_callback

# Lightning has two packages, often both installed. Importing the one that the script does not use takes seconds.
if "lightning" in sys.modules or ("pytorch_lightning" not in sys.modules and find_spec("lightning")):
    from lightning.pytorch import Callback
else:
    from pytorch_lightning import Callback

__all__ = ["InquestCallback"]


class InquestCallback(Callback):
    """Records steps, loss, validation metrics, phases, checkpoints and hyperparameters.

    It takes the arguments of `inquest.init` but `stage`, and calls that unless it has none and the script already did.
    """

    def __init__(
        self, project: str | None = None, name: str | None = None, config: object = None, collect_resources: bool = True
    ) -> None:
        # Now, before the trainer launches the other ranks, so that they find this run.
        init_for_callback(project, name, config, collect_resources)
        self._timer = StepTimer()
        self._batch_phase: str | None = None
        self._logged_step = 0
        self._batches = 0

    def on_train_start(self, trainer: Any, pl_module: Any) -> None:
        settings = {
            "batch_size": _batch_size(trainer),
            "accumulate_grad_batches": trainer.accumulate_grad_batches,
            "precision": trainer.precision,
            "world_size": trainer.world_size,
        }
        add_config(pl_module.hparams)
        add_config({key: value for key, value in settings.items() if value is not None})
        self._logged_step, self._batches = trainer.global_step, 0
        self._timer.start()
        if not isinstance(trainer.save_checkpoint, _TimedSave):
            trainer.save_checkpoint = _TimedSave(self, trainer)

    def on_train_epoch_start(self, trainer: Any, pl_module: Any) -> None:
        self._timer.lap(None)

    def on_train_batch_start(self, trainer: Any, pl_module: Any, batch: Any, batch_idx: int) -> None:
        self._timer.lap("data")
        self._batch_phase = "compute"

    def on_before_backward(self, trainer: Any, pl_module: Any, loss: Any) -> None:
        # With several ranks the backward pass waits for the slowest, and so says nothing of this one.
        if trainer.world_size > 1 and self._batch_phase == "compute":
            self._timer.lap("compute")
            self._batch_phase = "backward"

    def on_train_batch_end(self, trainer: Any, pl_module: Any, outputs: Any, batch: Any, batch_idx: int) -> None:
        self._timer.lap(self._batch_phase)
        self._batch_phase = None
        self._batches += 1
        if trainer.global_step != self._logged_step:
            examples = (_batch_size(trainer) or 0) * self._batches * trainer.world_size
            self._timer.log_step(trainer.global_step, examples, _loss(trainer, outputs))
            self._logged_step, self._batches = trainer.global_step, 0

    def on_validation_end(self, trainer: Any, pl_module: Any) -> None:
        self._timer.lap("evaluation")
        if not trainer.sanity_checking:
            values = {name: value for name, value in trainer.callback_metrics.items() if name not in ("step", "loss")}
            log_metrics(trainer.global_step, **values)

    def on_exception(self, trainer: Any, pl_module: Any, exception: BaseException) -> None:
        self._stop(trainer)

    def teardown(self, trainer: Any, pl_module: Any, stage: str) -> None:
        self._stop(trainer)

    def _stop(self, trainer: Any) -> None:
        self._timer.stop()
        self._batch_phase = None
        if isinstance(trainer.save_checkpoint, _TimedSave):
            trainer.save_checkpoint = trainer.save_checkpoint.original


class _TimedSave:
    """Stands for `trainer.save_checkpoint` during a fit, since no hook tells a checkpoint's path or when it is written."""

    def __init__(self, callback: InquestCallback, trainer: Any) -> None:
        self.original = trainer.save_checkpoint
        self._callback = callback
        self._trainer = trainer

    def __call__(self, filepath: Any, *arguments: Any, **options: Any) -> Any:
        self._callback._timer.lap(self._callback._batch_phase)
        result = self.original(filepath, *arguments, **options)
        self._callback._timer.lap("checkpoint")
        if self._trainer.is_global_zero:
            log_checkpoint(filepath, self._trainer.global_step)
        return result


def _batch_size(trainer: Any) -> int | None:
    size = getattr(trainer.train_dataloader, "batch_size", None)
    return size if isinstance(size, int) else None


def _loss(trainer: Any, outputs: Any) -> Any:
    loss = outputs.get("loss") if isinstance(outputs, Mapping) else outputs
    # Lightning hands over the loss divided by the number of batches that it accumulates.
    return loss if loss is None or trainer.accumulate_grad_batches == 1 else loss * trainer.accumulate_grad_batches
