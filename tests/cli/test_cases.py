import subprocess
import sys

import pytest
from program import BINARY, ROOT, diagnose

CASES = ROOT / "tests" / "cases"
SAMPLES = ROOT.parent / "shared" / "samples"


@pytest.mark.parametrize("flags", [[], ["--forms"]], ids=["plain", "forms"])
def test_labelled_cases(flags):
    done = subprocess.run(
        [sys.executable, ROOT / "tests/tools/score_cases.py", "--inquest", BINARY, *flags, CASES],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout


def test_every_case_gives_a_valid_report_that_cites_real_lines():
    for expected in CASES.rglob("expected.json"):
        report = diagnose(*(path.name for path in expected.parent.iterdir() if path != expected), cwd=expected.parent)
        cited = report["timeline"] + report["findings"] + report["ruled_out"] + report["advisories"]
        assert cited or report["verdict"]["cause"] == "healthy"
        for claim in cited:
            line = (expected.parent / claim["source"]).read_bytes().split(b"\n")[claim["line"] - 1]
            assert line.strip(), (expected.parent.name, claim)


@pytest.mark.parametrize(
    ("sample", "cause", "pci"),
    [
        ("kernel-log/amdgpu-synthetic.log", "gpu_memory", "0000:02:00.0"),
        ("kernel-log/boot-hgx-no-xid-550.log", "healthy", None),
        ("kernel-log/kmsg-raw-no-fault.log", "healthy", None),
        ("kernel-log/kmsg-raw-peermem-edited.log", "healthy", None),
        ("kernel-log/libnccl-segfault.log", "exception", None),
        ("kernel-log/xid119-gsp-timeout.log", "gpu_hang", "0000:9b:00.0"),
        ("kernel-log/xid13-43-application-burst.log", "kernel_fault", "0000:38:00.0"),
        ("kernel-log/xid13-and-oom-kill-edited.log", "kernel_fault", "0000:38:00.0"),
        ("kernel-log/xid145-149-nvlink5-lines.log", "gpu_link", "0008:01:00.0"),
        ("kernel-log/xid149-154-nvlink5.log", "gpu_link", "0009:01:00.0"),
        ("kernel-log/xid48-63-94-contained-ecc.log", "gpu_memory", "0000:19:00.0"),
        ("kernel-log/xid79-sxid20034-off-the-bus.log", "gpu_lost", "0000:91:00.0"),
        ("training-logs/deepspeed-launcher-kills-ranks.log", "no_evidence", None),
        ("training-logs/excerpt-cuda-unknown-error.log", "device_error", None),
        ("training-logs/excerpt-uncorrectable-ecc.log", "gpu_memory", None),
        ("training-logs/megatron-16-nodes-healthy.log", "healthy", None),
        ("training-logs/nccl-info-4-nodes-healthy.log", "healthy", None),
        ("training-logs/srun-8-nodes-success-with-srun-error.log", "healthy", None),
        ("training-logs/srun-pyxis-bad-mount.log", "container_runtime", None),
    ],
)
def test_third_party_samples(sample, cause, pci):
    if not SAMPLES.is_dir():
        pytest.skip("these captures are other people's, and are read from ../shared/samples")
    verdict = diagnose(SAMPLES / sample)["verdict"]
    assert (verdict["cause"], (verdict["device"] or {}).get("pci")) == (cause, pci)


def test_examples_get_the_verdicts_that_their_names_promise():
    found = {
        path.name: diagnose(path)
        for path in (ROOT / "examples").iterdir()
        if path.is_dir() and path.name != "site-rules"
    }
    assert [report["verdict"]["cause"] for report in found.pop("sweep")["reports"]] == [
        "healthy",
        "numerical",
        "gpu_oom",
        "gpu_oom",
    ]
    assert {name: (report["verdict"]["cause"], report["verdict"]["rank"]) for name, report in found.items()} == {
        "dra-gpu-memory": ("gpu_memory", None),
        "gpu-fell-off-the-bus": ("gpu_lost", 13),
        "gpu-out-of-memory": ("gpu_oom", 1),
        "hung-rank": ("collective_timeout", 2),
    }


def test_no_healthy_machine_in_the_samples_is_accused():
    if not SAMPLES.is_dir():
        pytest.skip("these captures are other people's, and are read from ../shared/samples")
    tools = [
        "amd-smi",
        "dcgm-exporter",
        "dcgmi",
        "fabricmanager",
        "infiniband",
        "kubernetes-dra",
        "lspci",
        "nvidia-smi",
        "rocm-smi",
    ]
    paths = [path for tool in tools for path in (SAMPLES / tool).rglob("*.*") if path.is_file()]
    causes = {path.name: diagnose(path)["verdict"]["cause"] for path in paths}
    assert {name: cause for name, cause in causes.items() if cause != "healthy"} == {
        "status-a100-all-inactive.txt": "gpu_link",
        "q-8xh100-one-throttled-535.txt": "gpu_thermal_power",
        "q-8xh100-power-brake-535.txt": "gpu_thermal_power",
        "q-a10-remap-pending-535.txt": "gpu_memory",
        "mock-v13-2xgb200-fabric-unhealthy.xml": "gpu_link",
        "mock-v13-2xgb200-gpu-lost.xml": "gpu_memory",
        "mock-v13-2xgb200-remap-failure.xml": "gpu_memory",
    }
    for folder in (SAMPLES / "flight-recorder").iterdir():
        assert diagnose(folder)["verdict"]["ranks"] == [int(rank) for rank in folder.name.split("-")[-2:]]
