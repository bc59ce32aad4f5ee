"""What must not change a verdict, on every case."""

import random
import shutil

import pytest
from program import case_folders, copy_case, diagnose, write_files

HEALTHY_ELSEWHERE = {
    "other-journal.txt": b"Jan 09 18:55:45 spare-900 kernel: NVRM: loading NVIDIA UNIX x86_64 Kernel Module  550.90.07\n",
    "other-node.json": b'{"apiVersion": "v1", "kind": "Node", "metadata": {"name": "spare-900"}, "status": {"capacity": {"nvidia.com/gpu": "8"},'
    b' "allocatable": {"nvidia.com/gpu": "8"}, "conditions": [{"type": "Ready", "status": "True"}]}}',
    "nvidia-smi-spare-900.txt": b"GPU 0: NVIDIA A10 (UUID: GPU-11111111-0f5b-b33f-aa2e-6fbad6ffc260)\n",
}


def essence(folder, files):
    verdict = diagnose(*files, cwd=folder)["verdict"]
    return {key: verdict[key] for key in ("cause", "rule", "confidence", "rank", "ranks", "node", "device")}


def shuffle(folder, files):
    return random.Random(1).sample(files, len(files))[::-1]


def duplicate(folder, files):
    for name in files:
        (folder / "again" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(folder / name, folder / "again" / name)
    return files + [f"again/{name}" for name in files]


def add_healthy_evidence(folder, files):
    write_files(folder, HEALTHY_ELSEWHERE)
    return [*HEALTHY_ELSEWHERE, *files]


def end_lines_with_returns(folder, files):
    for path in (folder / name for name in files if not name.endswith((".gz", ".pkl"))):
        path.write_bytes(path.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", b"\r"))
    return files


@pytest.mark.parametrize("change", [shuffle, duplicate, add_healthy_evidence, end_lines_with_returns])
def test_the_verdict_stays(tmp_path, change):
    changed = []
    for case in case_folders():
        folder = copy_case(case, tmp_path / case.name)
        files = sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())
        if essence(folder, files) != essence(folder, change(folder, files)):
            changed.append(case.name)
    assert changed == []
