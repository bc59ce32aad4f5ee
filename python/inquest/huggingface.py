"""A callback for Hugging Face's Trainer: `Trainer(..., callbacks=[InquestCallback()])`."""

from __future__ import annotations

import os
from typing import Any

from transformers import TrainerCallback
from transformers.trainer_utils import PREFIX_CHECKPOINT_DIR

from ._current import add_config
from ._logging import log_checkpoint, log_metrics
from ._trainers import StepTimer, init_for_callback

__all__ = ["InquestCallback"]

_SETTINGS = ("gradient_accumulation_steps", "gradient_checkpointing", "learning_rate", "bf16", "fp16", "world_size")


class InquestCallback(TrainerCallback):
    """Records steps, what the trainer logs, phases, checkpoints and the settings that decide its speed.

    It takes the arguments of `inquest.init` but `stage`, and calls that unless it has none and the script already did.
    """

    def __init__(
        self, project: str | None = None, name: str | None = None, config: object = None, collect_resources: bool = True
    ) -> None:
        init_for_callback(project, name, config, collect_resources)
        self._timer = StepTimer()
        self._is_in_step = False
        self._is_evaluating = False

    def on_train_begin(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        add_config({"batch_size": args.train_batch_size, **{name: getattr(args, name, None) for name in _SETTINGS}})
        self._is_in_step = self._is_evaluating = False
        self._timer.start()

    def on_epoch_begin(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        self._timer.lap(None)

    def on_step_begin(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        # The trainer fetches all the batches that a step accumulates before this hook.
        self._timer.lap("data")
        self._is_in_step = True

    def on_step_end(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        # No hook parts the forward pass from the all-reduce, which waits for the slowest rank.
        self._timer.lap("compute" if args.world_size == 1 else "step")
        self._is_in_step = False
        examples = args.train_batch_size * args.gradient_accumulation_steps * args.world_size
        self._timer.log_step(state.global_step, examples)

    def on_prediction_step(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        self._is_evaluating = True

    def on_log(self, args: Any, state: Any, control: Any, logs: Any = None, **kwargs: Any) -> None:
        if not self._is_in_step:
            self._timer.lap("evaluation" if self._is_evaluating else None)
        self._is_evaluating = False
        # The totals at the end of training would each be a chart of one point.
        if state.is_world_process_zero and logs and "train_runtime" not in logs:
            numbers = {name: value for name, value in logs.items() if name != "step" and hasattr(value, "__float__")}
            log_metrics(state.global_step, **numbers)

    def on_save(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        self._timer.lap("checkpoint")
        # A search keeps each trial's checkpoints in a folder that callbacks are not told.
        if state.is_world_process_zero and not state.is_hyper_param_search:
            folder = os.path.join(args.output_dir, f"{PREFIX_CHECKPOINT_DIR}-{state.global_step}")
            log_checkpoint(os.path.abspath(folder), state.global_step)

    def on_train_end(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        self._timer.stop()
