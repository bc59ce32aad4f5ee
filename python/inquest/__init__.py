"""Record a training run's progress beside its resources, and ask why it failed, stalled or slowed."""

from ._diagnose import diagnose
from ._errors import InquestError
from ._logging import log_checkpoint, log_metrics, phase
from ._report import Report
from ._run import Run, finish, init

__all__ = ["InquestError", "Report", "Run", "diagnose", "finish", "init", "log_checkpoint", "log_metrics", "phase"]
