"""`inquest check` on the GPUs and the kernel log."""

import json
import os
import shutil
import signal
from pathlib import Path

import pytest
from fake_node import FAILED_DIAG, SAMPLES, XID_79, XID_119, FakeNode, dcgm_diag, wait_for

PASSES = (0, [])
GPU = "0000:2a:00.0"
needs_samples = pytest.mark.skipif(
    not SAMPLES.exists(), reason="other people's captures are read from ../shared/samples"
)


def test_a_healthy_node_passes_and_says_what_was_looked_at(node):
    report = node.json("check")
    assert (report["schema"], report["status"], report["exit"], len(report["gpus"])) == (
        "inquest.check/v1",
        "pass",
        0,
        4,
    )
    assert {"gpu_count", "gpu_memory", "kernel_log", "nvlink"} < {result["check"] for result in report["results"]}
    assert node.run("check").stdout.startswith(b"PASS  gpu01 is fit for work\n")


@pytest.mark.parametrize(
    ("value", "status", "result", "remedy"),
    [
        ("remap_pending 1", 1, "fault gpu_memory nvidia.remap_pending", "reset"),
        ("remap_failed 1", 1, "fault gpu_memory nvidia.remap_failed", "repair"),
        ("ecc 2", 1, "fault gpu_memory nvidia.uncorrectable_ecc", "reset"),
        ("retirement_pending 1", 1, "fault gpu_memory nvidia.retirement_pending", "reset"),
        ("sram_threshold 1", 1, "fault gpu_memory nvidia.sram_threshold", "repair"),
        ("retired_pages 40", 0, "warning gpu_memory nvidia.memory_wear", "none"),
        ("recovery_action 2", 1, "fault gpu_state nvidia.needs_reboot", "reboot"),
        ("clock_reasons 72", 1, "fault throttling nvidia.thermal_slowdown", "repair"),
        ("clock_reasons 32", 0, "warning throttling nvidia.clocks_lowered", "none"),
        ("fabric_state 2", 1, "fault fabric_manager nvidia.fabric_not_ready", "none"),
        ("fabric_route 1", 1, "fault nvlink nvidia.fabric_unhealthy", "reset"),
        ("pcie_width 8", 0, "warning pcie check.pcie_narrow", "none"),
        ("handle_error 15", 1, "fault gpu_count nvidia.lost", "reboot"),
    ],
)
def test_a_gpus_state_is_graded(node, value, status, result, remedy):
    node.driver({"1." + value.split()[0]: value.split()[1]})
    assert node.check() == (status, [f"{result} {GPU}"])
    assert node.json("check")["remedy"] == remedy


def test_a_driver_before_550_tells_whether_a_gpu_has_joined_the_fabric(node):
    node.driver({"1.fabric_state": 2}, early_535=1)
    assert node.check() == (1, [f"fault fabric_manager nvidia.fabric_not_ready {GPU}"])


def test_what_healthy_gpus_do_is_no_fault(node):
    node.driver(
        {"0.pcie_width": 4, "0.performance_state": 8, "1.remap_pending_error": 3, "1.remap_pending": 1, "2.nvlinks": 0}
    )
    assert node.check() == PASSES


def test_replays_count_by_their_rate(node):
    assert node.check() == PASSES
    node.driver({"1.pcie_replays": 400, "2.pcie_replays": 152, "3.pcie_replays": 0})
    assert node.check() == (0, [f"warning pcie check.pcie_replays {GPU}"])


def test_fewer_gpus_than_the_bus_the_settings_or_the_gres(node):
    node.driver(count=3)
    assert node.check() == (1, ["fault gpu_count check.gpu_missing 0000:4a:00.0"])
    assert node.check(SLURM_JOB_ID="5") == (0, ["could_not_look gpu_count"])
    node.remove_pci("0000:4a:00.0")
    assert node.check() == PASSES
    (node.folder / "nodes.conf").write_text("NodeName=DEFAULT Gres=gpu:h100:4\nNodeName=gpu[01-02] CPUs=8\n")
    (node.folder / "slurm.conf").write_text("Include nodes.conf\n")
    assert node.check() == (1, ["fault gpu_count check.too_few_gpus"])
    assert node.check(INQUEST_CHECK_GPUS="3") == PASSES
    node.driver({"0.mig": 1}, count=3)
    assert node.check() == PASSES


def test_a_console_card_is_no_gpu_and_a_gpu_may_be_late_after_a_boot(node):
    node.add_pci("0000:09:00.0", "0x10de", "0x030000")
    assert node.check() == PASSES
    node.driver(count=3)
    assert not node.json("check")["results"][0]["transient"]
    node.write("proc/stat", f"btime {node.booted + 950}\n")
    assert node.json("check")["results"][0]["transient"]


def test_only_an_nvswitch_needs_fabric_manager_and_equal_links(node):
    node.driver({"1.nvlinks": 16})
    assert node.check() == PASSES
    node.add_pci("0000:05:00.0", "0x10de", "0x068000")
    assert set(node.check()[1]) == {
        f"fault nvlink nvidia.nvlink_down {GPU}",
        "fault fabric_manager check.no_fabric_manager",
    }
    node.write("proc/78/comm", "nv-fabricmanage\n")
    node.driver()
    shutil.rmtree(node.root / "proc/77")
    assert node.check() == (0, ["warning persistence_daemon check.no_persistence"])


def test_the_drivers_own_state(node, tmp_path):
    node.driver(init=18)
    assert node.check() == (1, ["fault gpu_driver check.driver_mismatch"])
    node.driver(init=9)
    assert node.check() == (1, ["fault gpu_driver check.driver_not_loaded"])
    node.driver(crash=1)
    assert node.check() == (3, ["could_not_look gpu_driver"])
    node.without_nvml()
    assert node.check() == (3, ["could_not_look gpu_driver"])
    plain = FakeNode(tmp_path / "cpu", gpus=0)
    plain.driver(init=9)
    assert plain.check() == PASSES


def queries_of(node):
    def is_query(process):
        try:
            return str(node.folder).encode() in (process / "environ").read_bytes()
        except OSError:
            return False

    return [int(process.name) for process in Path("/proc").glob("[0-9]*") if is_query(process)]


def test_a_hung_driver_is_could_not_look_and_children_do_not_pile_up(node):
    node.driver(hang=2)
    try:
        for _ in range(4):
            assert node.check("--timeout", "500ms") == (3, ["could_not_look gpu_driver"])
        assert len(queries_of(node)) == 1
        node.kernel(XID_79)
        assert node.check("--timeout", "500ms")[0] == 1
        node.boot()
        wait_for(lambda: not queries_of(node))
        assert node.check() == PASSES
    finally:
        for pid in queries_of(node):
            os.kill(pid, signal.SIGKILL)


def test_xids_since_boot(node):
    node.kernel("NVRM: Xid (PCI:0000:2a:00): 31, pid=5, name=python, Ch 00000008, intr 00000000. MMU Fault")
    node.kernel(
        "NVRM: Xid (PCI:0000:2a:00): 45, pid=5, name=python, Ch 00000008", "Out of memory: Killed process 5 (python)"
    )
    assert node.check() == PASSES
    node.kernel("NVRM: Xid (PCI:0000:2a:00): 109, pid=5, name=python, Ch 00000008, errorString CTX SWITCH TIMEOUT")
    assert node.check() == (0, [f"warning kernel_log xid.109 {GPU}"])
    node.boot()
    node.kernel(XID_79, XID_79)
    assert node.check() == (1, [f"fault kernel_log xid.79 {GPU}"])
    assert node.json("check")["results"][0]["count"] == 2


def test_a_message_of_several_lines(node):
    node.kernel(
        r"NVRM: The NVIDIA GPU 0000:2a:00.0\x0aNVRM: (PCI ID: 10de:2330) installed in this system has\x0aNVRM: fallen off the bus and is not responding to commands."
    )
    assert node.check() == (1, [f"fault kernel_log nvrm.off_the_bus {GPU}"])


def test_a_program_cannot_forge_a_fault(node):
    node.kernel(XID_79, priority=12)
    crash = "[5]: segfault at 0 ip 1 sp 2 error 4 in"
    node.kernel(f"MCE{crash} Killing a:1 due to hardware memory corruption", f"EDAC MC0: 1 UE {crash} on a (")
    node.kernel(f"amdgpu 0:1:0: {crash} device lost from bus!", "EDAC MC0: 1 UE  invoked oom-killer: order=0")
    node.kernel(f"python[5]: {XID_79}", f"a[5]: segfault at 0 ip 1 sp 2 error 4 in {XID_79}", rf"a[5]: x\x0a{XID_79}")
    node.kernel(rf"NVRM: Xid (PCI:0000:1a:00): 13, pid=5, name=\x0a{XID_79}")
    assert node.check() == PASSES
    node.configure("check: {grades: {kernel_log: fault}}")
    assert node.check() == PASSES


def test_a_reset_cures_only_what_came_before_it_on_that_gpu(node):
    demand = "NVRM: Xid (PCI:0000:{}:00): 154, GPU recovery action changed from {} to {}"
    needed, none = "0x1 (GPU Reset Required)", "0x0 (None)"
    node.kernel(XID_119, demand.format("3a", needed, none))
    assert node.check()[0] == 1
    node.kernel(demand.format("2a", needed, none))
    assert node.check() == PASSES
    node.kernel(XID_119, demand.format("2a", none, needed))
    node.driver({"1.recovery_action": 1})
    assert f"fault kernel_log xid.119 {GPU}" in node.check()[1]
    node.driver()
    assert node.check() == PASSES
    node.kernel(XID_79, "NVRM: loading NVIDIA UNIX x86_64 Kernel Module  570.86.15")
    assert node.check() == (1, [f"fault kernel_log xid.79 {GPU}"])


@pytest.mark.parametrize("text", [None, "[  12.000000] not a record\n"])
def test_a_kernel_log_that_cannot_be_read_is_no_pass(node, text):
    (node.root / "dev/kmsg").unlink()
    if text:
        node.write("dev/kmsg", text)
    assert node.check() == (0, ["could_not_look kernel_log"])


SMI_XML = """<?xml version="1.0" ?>
<nvidia_smi_log><driver_version>570.86.15</driver_version><attached_gpus>1</attached_gpus>
<gpu id="00000000:1A:00.0"><product_name>NVIDIA H100</product_name><uuid>GPU-11111111-2222-3333-4444-555555555555</uuid>
<remapped_rows><remapped_row_pending>{}</remapped_row_pending></remapped_rows><processes></processes></gpu></nvidia_smi_log>"""


def test_nvidia_smi_stands_in_for_the_library(tmp_path):
    node = FakeNode(tmp_path, gpus=1)
    node.without_nvml()
    node.printing_tool("nvidia-smi", SMI_XML.format("No"))
    assert (node.check(), node.calls("nvidia-smi")) == (PASSES, ["-q -x"])
    node.printing_tool("nvidia-smi", SMI_XML.format("Yes"))
    assert node.check() == (1, ["fault gpu_memory nvidia.remap_pending 0000:1a:00.0"])
    node.printing_tool("nvidia-smi", "Unable to determine the device handle for GPU0000:1A:00.0: Unknown Error", 255)
    assert node.check() == (1, ["fault gpu_driver nvidia.lost 0000:1a:00.0"])
    node.printing_tool("nvidia-smi", "Failed to initialize NVML: Driver/library version mismatch", 18)
    assert node.check() == (1, ["fault gpu_driver check.driver_mismatch"])
    node.tool("nvidia-smi", "sleep 60")
    assert node.check("--timeout", "500ms") == (3, ["could_not_look gpu_driver"])


@needs_samples
def test_no_captured_healthy_machine_is_accused(tmp_path):
    node = FakeNode(tmp_path, gpus=0)
    node.without_nvml()
    faulty = set()
    for sample in (SAMPLES / "nvidia-smi/xml").iterdir():
        node.printing_tool("nvidia-smi", sample.read_text())
        assert node.json("check")["gpus"]
        if node.check()[0] != 0:
            faulty.add(sample.name)
    assert faulty == {f"mock-v13-2xgb200-{name}.xml" for name in ("fabric-unhealthy", "gpu-lost", "remap-failure")}
    shutil.copytree(SAMPLES / "amdgpu-sysfs/class-drm", node.root / "sys/class/drm")
    shutil.copytree(SAMPLES / "infiniband/sys-class-infiniband", node.root / "sys/class/infiniband")
    shutil.copy(SAMPLES / "kernel-log/kmsg-raw-no-fault.log", node.root / "dev/kmsg")
    (node.folder / "bin/nvidia-smi").unlink()
    report = node.json("check")
    assert (report["exit"], len(report["gpus"])) == (0, 1)


def dcgm_health(status, message):
    errors = {"Errors": {"children": {"Memory system": {"value": status, "overflow": [message]}}}}
    return json.dumps({"body": {"Overall Health": {"value": status}, "GPU": {"children": {"1": {"children": errors}}}}})


@pytest.mark.parametrize(
    ("status", "message"),
    [
        ("Warning", "Detected XID 32 for GPU 1"),
        ("Failure", "GPU 1: Fabric Manager state is NvmlTooOld"),
        ("Failure", "GPU 1: Fabric State is Not Started. Ensure that the FabricManager is running"),
    ],
)
def test_what_dcgm_says_of_programs_and_of_a_boot_is_no_lasting_fault(node, status, message):
    node.printing_tool("dcgmi", dcgm_health(status, message))
    result = node.json("check")["results"][0]
    assert result["check"] == "dcgm" and (result["status"] == "warning" or result["transient"])


def test_dcgms_watches_are_set_once_and_then_read(node):
    (node.folder / "health.json").write_text(
        dcgm_health("Failure", "Detected a volatile double-bit ECC error in GPU 1")
    )
    node.tool(
        "dcgmi",
        f"""cd {node.folder}; case "$*" in *-s*) touch set;; *) [ -e set ] && exec cat health.json
        echo "Error: Health watches not enabled. Please enable watches."; exit 253;; esac""",
    )
    assert node.check() == (0, ["could_not_look dcgm"])
    status, results = node.check()
    assert (status, results[0].split()[:2], results[0].split()[-1]) == (1, ["fault", "dcgm"], GPU)
    assert node.calls("dcgmi") == ["health -g 0 -c -j", "health -g 0 -s a", "health -g 0 -c -j"]


def test_a_failed_health_query_does_not_replace_the_sites_watches(node):
    node.printing_tool("dcgmi", "Error: Unable to check health watches. Return: Timeout\n", status=253)
    assert node.check() == (0, ["could_not_look dcgm"])
    assert node.calls("dcgmi") == ["health -g 0 -c -j"]


def test_the_deep_check_leaves_busy_gpus_alone(node):
    node.configure("check: {grades: {dcgm: off}, deep_level: 2}")
    assert node.check("--deep") == (0, ["could_not_look deep"])
    node.printing_tool("dcgmi", dcgm_diag("Pass"))
    node.driver({"0.pid": 500, "3.pid_error": 3})
    assert (node.check(), node.check("--deep"), node.calls("dcgmi")) == (PASSES, PASSES, ["diag -r 2 -i 1,2 -j"])
    node.driver()
    node.tool("scontrol", "exit 1")
    assert node.check("--deep") == (0, ["could_not_look deep"])
    node.printing_tool("scontrol", "CPUAlloc=0")
    node.driver({f"{index}.pid": 500 for index in range(4)})
    assert (node.check("--deep"), len(node.calls("dcgmi"))) == ((0, ["could_not_look deep"]), 1)


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (FAILED_DIAG, (1, [f"fault deep dcgm.memory_test {GPU}"])),
        (dcgm_diag("Skip"), (0, ["could_not_look deep"])),
        (
            dcgm_diag(
                "Fail",
                "software",
                warnings=[{"error_severity": 5, "warning": "Persistence mode for GPU 1 is disabled."}],
            ),
            (0, [f"warning deep dcgm.configuration {GPU}"]),
        ),
        ("Error: unable to establish a connection", (0, ["could_not_look deep"])),
    ],
    ids=["failure", "skip", "configuration", "no daemon"],
)
def test_the_deep_checks_results(node, output, expected):
    node.configure("check: {grades: {dcgm: off}}")
    node.printing_tool("dcgmi", output, 226)
    assert node.check("--deep") == expected


def test_amd_by_sysfs_and_the_kernel_log(tmp_path):
    node = FakeNode(tmp_path, gpus=0)
    node.add_pci("0000:c1:00.0", "0x1002", "0x120000")
    assert node.check() == (1, ["fault gpu_driver check.driver_not_loaded"])
    card = "sys/class/drm/card1/device"
    node.write(f"{card}/vendor", "0x1002\n")
    node.write(f"{card}/uevent", "DRIVER=amdgpu\nPCI_SLOT_NAME=0000:c1:00.0\n")
    node.write(f"{card}/ras/umc_err_count", "Query currently inaccessible")
    assert node.check() == (0, ["could_not_look gpu_memory"])
    node.write(f"{card}/ras/umc_err_count", "ue: 0\nce: 40\nde: 0\n")
    node.write(f"{card}/ras/gpu_vram_bad_pages", "0x00000001 : 0x00001000 : R\n")
    node.kernel("amdgpu 0000:c1:00.0: amdgpu: MES failed to respond to msg=REMOVE_QUEUE")
    assert node.check() == (1, ["fault kernel_log amdgpu.mes_hang 0000:c1:00.0"])
    node.kernel("amdgpu 0000:c1:00.0: amdgpu: GPU reset(1) succeeded!")
    assert node.check() == PASSES
    node.configure("check: {amd_deep_command: 'test \"$ROCR_VISIBLE_DEVICES\" != 0'}")
    assert node.check("--deep") == (1, ["fault deep check.deep_failed"])
    node.printing_tool("amd-smi", '[{"gpu": 0, "ecc": {"total_uncorrectable_count": 2}}]')
    assert node.check() == (1, ["fault gpu_memory amd_smi.uncorrectable_memory 0000:c1:00.0"])
    node.write(f"{card}/ras/umc_err_count", "ue: 2\nce: 40\n")
    node.write(f"{card}/ras/gpu_vram_bad_pages", "0x00000001 : 0x00001000 : F\n")
    assert sorted(row.split()[2] for row in node.check()[1]) == [
        "amd_smi.pages_not_retired",
        "amd_smi.uncorrectable_memory",
    ]


def test_tpu_chips_are_counted(tmp_path):
    node = FakeNode(tmp_path, gpus=0)
    node.add_pci("0000:00:04.0", "0x1ae0", "0xff0000", device="0x0062")
    node.add_pci("0000:00:05.0", "0x1ae0", "0x020000", device="0x0042")
    assert node.check(INQUEST_CHECK_TPUS="1") == PASSES
    assert node.check(INQUEST_CHECK_TPUS="2") == (1, ["fault tpu_count check.too_few_tpus"])


def test_diagnose_takes_this_node_as_a_target(node):
    node.kernel("NVRM: Xid (PCI:0000:1a:00): 13, pid=5, name=python, Graphics Exception")
    assert node.json("diagnose", "node/gpu01")["verdict"]["cause"] == "healthy"
    node.driver({"1.remap_pending": 1})
    bundle = node.folder / "case.tar.gz"
    verdict = node.json("diagnose", "node/gpu01", "--bundle", bundle)["verdict"]
    assert (verdict["cause"], verdict["node"], verdict["device"]["pci"]) == ("gpu_memory", "gpu01", GPU)
    assert node.json("diagnose", bundle)["verdict"] == verdict


def test_a_sites_kernel_rule_counts(node):
    rule = {"id": "site.board", "title": "The board failed", "role": "cause", "cause": "host_hardware", "log": "kernel"}
    more = {"remedy": "repair", "pattern": "^boardmon: rail failed", "explanation": "x", "source": "ours"}
    samples = {"match": ["boardmon: rail failed"], "no_match": ["boardmon: ok"]}
    rules = node.folder / "rules.yaml"
    rules.write_text(json.dumps({"schema": "inquest.rules/v1", "rules": [{**rule, **more, "samples": samples}]}))
    node.kernel("boardmon: rail failed")
    assert (node.check(), node.check("--rules", rules)) == (PASSES, (1, ["fault kernel_log site.board"]))
