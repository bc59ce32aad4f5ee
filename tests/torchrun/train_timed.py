"""A data-parallel job on Gloo that sleeps in place of work, and logs through the Python client.

Usage: train_timed.py TROUBLE STEPS. The trouble begins halfway.
"""

import sys
import time

import inquest
import torch
import torch.distributed as dist

CULPRIT = 1
CHECKPOINT_STEPS = 5


def wait_for_ever():
    time.sleep(600)


def main():
    planted, steps = sys.argv[1], int(sys.argv[2])
    inquest.init(project="timed", config={"steps": steps})
    dist.init_process_group("gloo")
    rank = dist.get_rank()
    dist.barrier()
    for step in range(1, steps + 1):
        trouble = planted if step > steps // 2 else None
        if (trouble, rank) == ("exception", CULPRIT):
            raise KeyError("labels")
        if (trouble, rank) == ("hung", CULPRIT):
            wait_for_ever()
        with inquest.phase("data"):
            time.sleep(0.1 if trouble == "data" else 0.01)
        with inquest.phase("compute"):
            time.sleep(0.15 if (trouble, rank) == ("rank", CULPRIT) else 0.06)
            loss = torch.tensor(1 / step)
            with inquest.phase("sync"):
                dist.all_reduce(loss)
        if step % CHECKPOINT_STEPS == 0:
            with inquest.phase("checkpoint"):
                time.sleep(0.5 if trouble == "checkpoint" else 0.01)
            if rank == 0:
                inquest.log_checkpoint(f"/ckpt/{step}", step)
        inquest.log_metrics(step, loss=loss)
    dist.destroy_process_group()


main()
