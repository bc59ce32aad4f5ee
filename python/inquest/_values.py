"""Takes a number from the training thread without waiting for its device, and reads it later."""

from __future__ import annotations

import sys
from typing import Any

# No loss or rate has this value, and no narrower type can hold it.
_NOT_ARRIVED = -1.2345678901234567e-300


class _CudaCopy:
    """A value on its way to the host.

    Its arrival is seen in host memory, with no call to CUDA. Such a call from another thread would spoil the capture of
    a CUDA graph, or hang with the GPU just when the stacks are wanted.
    """

    __slots__ = ("host",)

    def __init__(self, tensor: Any) -> None:
        torch = sys.modules["torch"]
        self.host = torch.full((), _NOT_ARRIVED, dtype=torch.float64, device="cpu", pin_memory=True)
        self.host.copy_(tensor.reshape(()), non_blocking=True)

    def __float__(self) -> float:
        return float(self.host)


def capture(value: Any) -> Any:
    """What `float` will turn into the value as it is now, or None. It holds no autograd graph."""
    if value is None or isinstance(value, (float, int)):
        return value
    if hasattr(value, "detach"):
        return _capture_tensor(value)
    if hasattr(value, "__array_interface__"):
        return float(value.item())
    if not hasattr(value, "__float__"):
        raise TypeError(f"a {type(value).__name__} is not a number")
    return value.copy() if hasattr(value, "__cuda_array_interface__") else value


def _capture_tensor(tensor: Any) -> Any:
    if hasattr(tensor, "to_local"):
        tensor = tensor.to_local()  # Reading a DTensor may start a collective.
    if getattr(tensor, "is_cpu", False):
        return tensor.item()  # This waits for nothing, and costs less than a copy.
    if getattr(tensor, "is_cuda", False):
        return None if sys.modules["torch"].cuda.is_current_stream_capturing() else _CudaCopy(tensor.detach())
    return tensor.detach().clone()


def has_arrived(captured: object) -> bool:
    return not isinstance(captured, _CudaCopy) or float(captured) != _NOT_ARRIVED
