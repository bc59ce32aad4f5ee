#!/usr/bin/env python3
"""The cost of the Python client's logging calls, with a real recorder. Run it with a Python that has PyTorch to add tensors.

The baseline, in the same run, is `logging.info` of the same values to a file.
"""

import argparse
import importlib
import logging
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TARGET_MICROSECONDS = 20
CALLS = 2_000
ROUNDS = 7
# Longer than the client's interval, so that each round pays for sending its own records.
PAUSE_SECONDS = 0.3


def cost_of(call: Callable[[int], object]) -> tuple[float, float]:
    """The medians of a call's microseconds on its own thread, and of the process's CPU time for it."""
    own: list[float] = []
    whole: list[float] = []
    for first in range(0, ROUNDS * CALLS, CALLS):
        own_start, whole_start = time.perf_counter(), time.process_time()
        for step in range(first, first + CALLS):
            call(step)
        own.append(time.perf_counter() - own_start)
        time.sleep(PAUSE_SECONDS)
        whole.append(time.process_time() - whole_start)
    return statistics.median(own) * 1e6 / CALLS, statistics.median(whole) * 1e6 / CALLS


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    options = parser.parse_args()
    sys.path.insert(0, str(ROOT / "python"))
    inquest = importlib.import_module("inquest")

    def empty_phase(_: int) -> None:
        with inquest.phase("compute"):
            pass

    calls: dict[str, Callable[[int], object]] = {
        "log_metrics, three floats": lambda step: inquest.log_metrics(step, loss=2.5, input_wait=0.01, rate=3e-4),
        "phase": empty_phase,
        "log_checkpoint": lambda step: inquest.log_checkpoint("/ckpt/latest", step),
    }
    try:
        loss = importlib.import_module("torch").ones(1, requires_grad=True).sum()
        calls["log_metrics, a CPU tensor"] = lambda step: inquest.log_metrics(step, loss=loss)
    except ImportError:
        print("This Python has no PyTorch, so tensors are left out", file=sys.stderr)

    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(INQUEST_BINARY=str(options.build / "inquest"), INQUEST_STATE_DIR=folder)
        log = logging.getLogger("baseline")
        log.setLevel(logging.INFO)
        log.addHandler(logging.FileHandler(Path(folder) / "baseline.log"))
        baseline = cost_of(lambda step: log.info("step %d loss %f input_wait %f rate %f", step, 2.5, 0.01, 3e-4))
        rows = {"log_metrics, outside a run": cost_of(calls["log_metrics, three floats"])}
        with inquest.init(name="logging-cost") as run:
            assert run.id is not None
            rows.update({what: cost_of(call) for what, call in calls.items()})

    print(f"{'µs a call':28} {'caller':>7} {'with the sender':>16}  target {TARGET_MICROSECONDS}")
    for what, (own, whole) in {**rows, "logging.info (baseline)": baseline}.items():
        print(f"{what:28} {own:7.2f} {whole:16.2f}  {own / baseline[0]:.2f} times the baseline")
    return 0 if all(own < TARGET_MICROSECONDS for own, _ in rows.values()) else 1


if __name__ == "__main__":
    raise SystemExit(main())
