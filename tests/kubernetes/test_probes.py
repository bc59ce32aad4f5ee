"""--probe. The pod is real; nvidia-smi, ssh and the AWS CLI are stand-ins."""

import json
import signal
import subprocess
import time

import pytest
from fake_node import XID_79, FakeNode, wait_for
from kube_cluster import TOOLS, cause_of, steps_of, uuid_of
from program import BINARY, ENVIRONMENT, gaps_of

MISMATCH = "echo 'Failed to initialize NVML: Driver/library version mismatch'; exit 18"


@pytest.fixture
def prober(kube, space):
    token = kube.account(space.name, "prober", "inquest-read")
    kube.bind(space.name, "prober", "inquest-probe", only_in=space.name)
    yield kube.kubeconfig(token=token)
    kube.bed("node-exec", "gpu-node-3", "rm", "-rf", "/run/nvidia")


def install_driver(kube, script):
    """Where the GPU Operator's driver container puts it."""
    copy = f"mkdir -p bin usr/bin && cp {TOOLS}/deb/bin/busybox bin/sh && cp bin/sh bin/sleep && cat >usr/bin/nvidia-smi && chmod +x usr/bin/nvidia-smi"
    kube.bed(
        "node-exec",
        "gpu-node-3",
        "sh",
        "-c",
        f"mkdir -p /run/nvidia/driver && cd /run/nvidia/driver && {copy}",
        stdin=f"#!/bin/sh\n{script}\n",
    )


def probe_of(report):
    return next(step["detail"] for step in report["steps"] if step["name"] == "node")


def test_the_pod_takes_a_gpu_only_where_one_is_free_and_tolerates_the_nodes_taints(kube, space, prober):
    install_driver(kube, "echo 'No running processes found'")
    report = space.diagnose("node/gpu-node-3", "--probe", "pod", kubeconfig=prober)
    assert (
        probe_of(report)
        == "gpu-node-3: nvidia-smi answered, nvidia-persistenced stopped, kernel log read, a container with a GPU started"
    )
    assert cause_of(report) == "healthy" and not space.pods()

    space.pod("holder", gpus=4)
    space.running("holder")
    install_driver(kube, MISMATCH)
    kube.api("PATCH", "/api/v1/nodes/gpu-node-3", {"spec": {"taints": [{"key": "reserved", "effect": "NoSchedule"}]}})
    report = space.diagnose("node/gpu-node-3", "--probe", "pod", kubeconfig=prober)
    kube.api("PATCH", "/api/v1/nodes/gpu-node-3", {"spec": {"taints": None}})
    assert (cause_of(report), report["verdict"]["node"], steps_of(report)["node"]) == (
        "driver_mismatch",
        "gpu-node-3",
        "cause",
    )
    assert "container with a GPU" not in probe_of(report)
    assert [pod["status"]["phase"] for pod in space.pods()] == ["Running"]

    refused = space.diagnose("node/gpu-node-3", "--probe", "pod")
    assert (
        gaps_of(refused)["The probe of gpu-node-3"]
        == f"forbidden; it needs the permission to create pods in {space.name}"
    )


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_the_pod_is_removed_however_the_program_ends(kube, space, prober, ending):
    install_driver(kube, "sleep 60")
    command = [BINARY, "diagnose", "node/gpu-node-3", "--probe", "pod", "-n", space.name]
    with subprocess.Popen(command, env=ENVIRONMENT | space.environment(prober), start_new_session=True) as program:
        space.running("inquest-probe")
        subprocess.run(["kill", f"-{ending.value}", "--", f"-{program.pid}"], check=True)
    wait_for(lambda: not space.pods(), 10)


@pytest.mark.parametrize("way", ["ssh", "ssm"])
def test_ssh_and_ssm_run_the_same_script_and_its_xid_explains_the_crash(kube, space, tmp_path, way):
    if not kube.node("gpu-node-3")["spec"].get("providerID"):
        kube.api("PATCH", "/api/v1/nodes/gpu-node-3", {"spec": {"providerID": "aws:///us-west-2-lax-1a/i-0abc123"}})
    space.pod("train", gpus=4)
    pod = space.until("train", '"Healthy"')
    node = FakeNode(tmp_path)
    with open("/proc/stat") as stat:
        uptime = time.time() - next(int(line.split()[1]) for line in stat if line.startswith("btime"))
    forged = XID_79.replace("2a", "1a")
    node.printing_tool("dmesg", f"<6>[ 1.0] other\n<12>[{uptime - 1:.6f}] {forged}\n<4>[{uptime:.6f}] {XID_79}\n")
    gpus = "".join(
        f"{gpu}, {uuid_of('gpu-node-3', gpu)}, 00000000:{gpu + 1}A:00.0, H100, 580.95.05, 0\n" for gpu in range(4)
    )
    node.printing_tool(
        "nvidia-smi", "index, uuid, pci.bus_id, name, driver_version, ecc.errors.uncorrected.volatile.total\n" + gpus
    )
    node.tool("ssh", "exec sh -s")
    node.tool(
        "aws",
        f"""cd {tmp_path}
        if [ $2 = send-command ]; then
          while [ "$1" != --parameters ]; do shift; done
          printf %s "$2" | jq -r '.commands[0]' | sh >output; echo '{{"Command": {{"CommandId": "c-1"}}}}'
        elif [ ! -e asked ]; then touch asked; echo 'An error occurred (InvocationDoesNotExist)' >&2; exit 254
        else jq -Rs '{{Status: "Success", StandardOutputContent: .}}' output; fi""",
    )
    space.crash(pod)
    report = space.diagnose("pod/train", "--probe", way, PATH=node.variables["PATH"])
    verdict = report["verdict"]
    assert (verdict["cause"], verdict["confidence"], verdict["device"]["uuid"]) == (
        "gpu_lost",
        "confirmed",
        uuid_of("gpu-node-3", 1),
    )
    assert "0000:1a" not in json.dumps(report["timeline"] + report["findings"])
    if way == "ssh":
        assert node.calls("ssh") == ["-o BatchMode=yes -o ConnectTimeout=10 203.0.113.4 sh -s"]
    else:
        assert node.calls("aws")[-1].endswith(
            "--command-id c-1 --instance-id i-0abc123 --output json --region us-west-2"
        )
        elsewhere = space.diagnose("node/gpu-node-1", "--probe", way, PATH=node.variables["PATH"])
        assert "names no EC2 instance" in gaps_of(elsewhere)["The probe of gpu-node-1"]
