#!/usr/bin/env python3
"""What `inquest run` costs a command. It needs the build of scripts/test, and INQUEST_TEST_PYTHON with PyTorch.

Each baseline is the same command without the wrapper, in the same run.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
OUTPUT_MEGABYTES = 1000
LINE = "[rank3]: step 15800 | loss 2.3041 | lr 3.0e-04 | grad_norm 0.82 | 1843 examples/s | memory 61.5 GiB"
TRAINING = """
import sys, time, torch
torch.set_num_threads(1)
model = torch.nn.Sequential(torch.nn.Linear(512, 1024), torch.nn.ReLU(), torch.nn.Linear(1024, 10))
optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
inputs, labels = torch.randn(256, 512), torch.randint(10, (256,))
start = time.perf_counter()
for step in range(int(sys.argv[1])):
    optimizer.zero_grad()
    loss = torch.nn.functional.cross_entropy(model(inputs), labels)
    loss.backward()
    optimizer.step()
    print(f"step {step} loss {loss.item():.4f}", flush=True)
print(time.perf_counter() - start)
"""


def family_of(pid: int) -> dict[int, list[str]]:
    """The wrapper and its own helpers, with the fields of their /proc/PID/stat that follow the name."""
    found: dict[int, list[str]] = {}
    for path in sorted(Path("/proc").glob("[0-9]*/stat"), key=lambda path: int(path.parent.name)):
        try:
            name, rest = path.read_text().rsplit(") ", 1)
        except OSError:
            continue
        own = int(path.parent.name)
        if own == pid or (int(rest.split()[1]) in found and name.endswith("(run-recorder")):
            found[own] = rest.split()
    return found


def memory_of(pid: int) -> float:
    """In MB, with each shared page counted once."""
    lines = (line for own in family_of(pid) for line in Path(f"/proc/{own}/smaps_rollup").read_text().splitlines())
    return sum(int(line.split()[1]) for line in lines if line.startswith("Pss:")) / 1000


def cpu_seconds_of(pid: int) -> float:
    threads = (path for own in family_of(pid) for path in Path(f"/proc/{own}/task").glob("*/schedstat"))
    return sum(int(path.read_text().split()[0]) for path in threads) / 1e9


def measure_training(wrapper: list[str], variables: dict[str, str], rounds: int) -> None:
    loop = [os.environ["INQUEST_TEST_PYTHON"], "-c", TRAINING]

    def seconds(prefix: list[str]) -> float:
        done = subprocess.run([*prefix, *loop, "1000"], env=variables, capture_output=True, check=True)
        return float(done.stdout.split()[-1])

    ratios = []
    for number in range(rounds):
        # Each goes first in turn.
        prefixes: list[list[str]] = [[], wrapper]
        times = {bool(prefix): seconds(prefix) for prefix in prefixes[:: 1 if number % 2 else -1]}
        ratios.append(times[True] / times[False])
    error = statistics.stdev(ratios) / len(ratios) ** 0.5
    print(f"training loop: {statistics.median(ratios) - 1:+.2%} against the bare one (± {error:.2%}, {rounds} pairs)")

    with subprocess.Popen([*wrapper, *loop, "1000000"], env=variables, stdout=subprocess.DEVNULL) as process:
        time.sleep(10)
        before, peak = cpu_seconds_of(process.pid), 0.0
        for _ in range(20):
            time.sleep(1)
            peak = max(peak, memory_of(process.pid))
        share = (cpu_seconds_of(process.pid) - before) / 20
        process.terminate()
    print(f"its own processes meanwhile: {share:.2%} of a core, {peak:.1f} MB")


def measure_output(wrapper: list[str], variables: dict[str, str], folder: Path) -> None:
    source = folder / "output"
    source.write_text(f"{LINE}\n" * (10_000_000 // (len(LINE) + 1)))
    flood = ["cat", *[str(source)] * (OUTPUT_MEGABYTES // 10)]

    def rate(prefix: list[str]) -> tuple[float, float]:
        start, peak = time.perf_counter(), 0.0
        with subprocess.Popen([*prefix, *flood], env=variables, stdout=subprocess.PIPE) as process:
            reader = subprocess.Popen(["wc", "-c"], stdin=process.stdout, stdout=subprocess.DEVNULL)
            time.sleep(0.3)
            peak = memory_of(process.pid) if prefix else 0
            reader.wait()
        return OUTPUT_MEGABYTES / (time.perf_counter() - start), peak

    bare, (wrapped, memory) = rate([])[0], rate(wrapper)
    lost = sum(b"[inquest could not record" in path.read_bytes() for path in folder.rglob("output-*.log"))
    print(f"output: {wrapped:.0f} MB/s, {wrapped / bare:.2f} of a bare pipe's {bare:.0f}; {memory:.1f} MB; {lost} gaps")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--rounds", type=int, default=12)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "nvml").write_text("count 8\n")
        variables = os.environ | {
            "INQUEST_STATE_DIR": str(folder / "state"),
            "INQUEST_RECORD_MEGABYTES": "4000",
            "INQUEST_CHECK_NVML_LIBRARY": str(options.build / "fake_nvml/libnvidia-ml.so.1"),
            "FAKE_NVML_STATE": str(folder / "nvml"),
        }
        wrapper = [str(options.build / "inquest"), "run", "--quiet", "--"]
        measure_output(wrapper, variables, folder)
        measure_training(wrapper, variables, options.rounds)


if __name__ == "__main__":
    main()
