"""What a process tells the recorder about itself."""

from __future__ import annotations

import os
import sys
from dataclasses import dataclass, field

from ._config import fit
from ._messages import Message

RANK_VARIABLES = ("RANK", "SLURM_PROCID", "OMPI_COMM_WORLD_RANK", "PMI_RANK")


@dataclass(frozen=True)
class Identity:
    project: str | None = None
    name: str | None = None
    config: dict[str, str] = field(default_factory=dict)
    resources: bool = True
    stage: int | None = None

    def hello(self, rank: int | None) -> Message:
        return {
            "type": "hello",
            "pid": os.getpid(),
            "rank": rank,
            "stage": self.stage,
            "project": self.project,
            "name": self.name,
            "config": fit(self.config),
            "resources": self.resources,
        }


def torch_rank() -> int | None:
    """This outranks the variables: the processes that one Slurm task spawns all inherit its number."""
    distributed = sys.modules.get("torch.distributed")
    try:
        return int(distributed.get_rank()) if distributed and distributed.is_initialized() else None
    except Exception:
        return None  # Another thread is importing it, or destroying the group.


def launcher_rank() -> int | None:
    values = (os.environ.get(variable, "") for variable in RANK_VARIABLES)
    return next((int(value) for value in values if value.isdecimal()), None)
