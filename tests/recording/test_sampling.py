"""What `inquest run` measures on stand-ins for GPUs and TPUs, and what it says of the rest."""

import shlex
import sys
import time

import pytest
from fake_node import FakeNode
from fake_tpu import DUTY, GIB, chip_metrics, device_plugin, libtpu, plugin_text
from recorded import Recorded

CUDA_FAILURE = "RuntimeError: CUDA error: unspecified launch failure"
NOT_SUPPORTED = 3


def uuid(index):
    return f"GPU-1000010{index}-2222-3333-4444-555555555555"


def range_of(series):
    """A point is its place, count and mean, and then its minimum and maximum if they differ."""
    values = [value for point in series["points"] for value in point[2:]]
    return min(values), max(values)


class Sampled(Recorded):
    """A run on a stand-in node. Its script changes the driver's state with `driver NAME VALUE`."""

    def __init__(self, folder, gpus):
        self.node = FakeNode(folder, gpus=gpus)
        super().__init__(folder, **self.node.variables)

    def record(self, script="sleep 0.5", status=0, **variables):
        prelude = 'driver() { echo "$1 $2" >>"$FAKE_NVML_STATE"; }\n'
        self.done = self.shell(prelude + script, "--interval", "100ms", env=variables)
        assert self.done.returncode == status, self.done.stderr
        self.usage = self.saved()["usage.json"]["series"]

    def by_device(self, metric):
        return {series["device"]: range_of(series) for series in self.usage if series["metric"] == metric}

    def peaks(self, scope):
        """By metric, over all devices."""
        ordered = sorted(self.usage, key=lambda series: range_of(series)[1])
        return {series["metric"]: range_of(series)[1] for series in ordered if series["scope"] == scope}


@pytest.fixture
def nvidia(tmp_path):
    sampled = Sampled(tmp_path, gpus=4)
    yield sampled
    # Ends a hang.
    sampled.node.driver()


@pytest.fixture
def other(tmp_path):
    """A node without NVIDIA's library."""
    sampled = Sampled(tmp_path, gpus=0)
    sampled.variables["INQUEST_CHECK_NVML_LIBRARY"] = "/absent/libnvidia-ml.so.1"
    return sampled


def test_the_visible_nvidia_gpu_is_measured_as_it_changes(nvidia):
    nvidia.node.driver({"2.utilization": 90, "2.memory_used": GIB, "2.process_memory": GIB // 2})
    script = "driver 2.pid $$; sleep 0.6; driver 2.clock 600; driver 2.clock_reasons 64; sleep 0.6"
    nvidia.record(script, CUDA_VISIBLE_DEVICES="2")
    assert nvidia.peaks("device") == pytest.approx(
        {
            "gpu_utilization": 90,
            "gpu_memory": GIB,
            "gpu_memory_total": 80 * GIB,
            "gpu_temperature": 41,
            "gpu_power": 70.5,
            "gpu_clock": 1980,
            "gpu_throttled": 1,
            "gpu_power_capped": 1,
            "gpu_link_width": 16,
        },
        rel=1e-3,
    )
    assert nvidia.by_device("gpu_clock") == {uuid(2): (600, 1980)}
    assert nvidia.by_device("gpu_throttled") == {uuid(2): (0, 1)}
    assert nvidia.peaks("run")["gpu_process_memory"] == pytest.approx(GIB // 2, rel=1e-3)
    assert nvidia.done.stdout == b"" and b"banner" not in nvidia.done.stderr


def test_what_a_gpu_does_not_give_is_absent_and_not_zero(nvidia):
    nvidia.node.driver({"0.mig": 1, "0.utilization_error": NOT_SUPPORTED, "0.power_error": NOT_SUPPORTED})
    nvidia.record(CUDA_VISIBLE_DEVICES=uuid(0).replace("GPU", "MIG"))
    assert list(nvidia.by_device("gpu_memory")) == [uuid(0)]
    assert not {"gpu_utilization", "gpu_power"} & set(nvidia.peaks("device"))
    absent = nvidia.absent()
    assert "MIG" in absent["gpu_utilization"] and absent["gpu_power"] == "the GPU does not report it"


def test_a_host_without_accelerators_says_so_and_still_measures_the_processes(other):
    busy = "import time\nballast = b'x' * (64 << 20)\nwhile time.process_time() < 0.8: pass"
    other.record(f"{shlex.join([sys.executable, '-c', busy])}; true")
    absent = other.absent()
    assert absent["gpu"] == "/absent/libnvidia-ml.so.1 is not installed, and amdgpu lists no GPU"
    assert not {"tpu", "infiniband_receive", "cpu", "memory"} & set(absent) and other.peaks("device") == {}
    peaks = other.peaks("run")
    assert 64 << 20 < peaks["memory"] < 128 << 20 and 0.05 < peaks["cpu"] < 2


def test_the_visible_amd_gpu_is_measured(other):
    for card in range(2):
        files = {
            "vendor": "0x1002",
            "uevent": f"DRIVER=amdgpu\nPCI_SLOT_NAME=0000:{card}c:00.0",
            "gpu_busy_percent": 80 + card,
            "mem_info_vram_used": GIB,
            "hwmon/hwmon1/temp2_input": 61_000,
            "hwmon/hwmon1/power1_input": 550_000_000,
        }
        for name, value in files.items():
            other.node.write(f"sys/class/drm/card{card}/device/{name}", f"{value}\n")
    other.record(ROCR_VISIBLE_DEVICES="1")
    assert other.by_device("gpu_utilization") == {"0000:1c:00.0": (81, 81)}
    expected = {"gpu_utilization": 81, "gpu_memory": GIB, "gpu_temperature": 61, "gpu_power": 550}
    assert other.peaks("device") == pytest.approx(expected, rel=1e-3)
    absent = other.absent()
    assert "gpu" not in absent and absent["gpu_clock"] == "the GPU does not report it"


@pytest.mark.parametrize("devices_per_chip", [1, 2])
def test_libtpu_is_asked_for_each_chip(other, devices_per_chip):
    with libtpu(chip_metrics(2, devices_per_chip)) as port:
        other.record(TPU_RUNTIME_METRICS_PORTS=str(port))
    assert other.by_device("tpu_duty_cycle") == {"tpu-0": (0, 0), "tpu-1": (10, 10)}
    expected = {
        "tpu_duty_cycle": 10,
        "tpu_memory": 2 * GIB * devices_per_chip,
        "tpu_memory_total": 16 * GIB * devices_per_chip,
    }
    assert other.peaks("device") == pytest.approx(expected, rel=1e-3) and "tpu" not in other.absent()


def test_a_libtpu_that_lacks_a_metric_or_is_silent_gives_an_absence(other):
    with libtpu({name: values for name, values in chip_metrics().items() if name != DUTY}) as port:
        other.node.configure(f"record: {{tpu_ports: [{port}]}}")
        other.record()
    assert set(other.peaks("device")) == {"tpu_memory", "tpu_memory_total"}
    assert "no such metric" in other.absent()["tpu_duty_cycle"]
    other.record()
    assert other.absent()["tpu"] == f"libtpu does not answer on port {port}: no connection"


def test_size_of_libtpus_answer(other):
    with libtpu(chip_metrics(), padding=16 << 20) as port:
        other.record(TPU_RUNTIME_METRICS_PORTS=str(port))
    assert "16 MB" in other.absent()["tpu"]


def test_gkes_plugin_gives_the_chips_of_this_pod(other):
    pod = {"KUBERNETES_SERVICE_HOST": "127.0.0.1", "POD_NAME": "train-0", "POD_NAMESPACE": "ml"}
    with device_plugin(plugin_text({0: "ml/other", 1: "ml/train-0", 2: "web/train-0", 3: None})) as url:
        other.record(INQUEST_RECORD_TPU_URL=url, **pod)
    assert other.by_device("tpu_duty_cycle") == {"tpu-1": (10, 10)}


@pytest.mark.parametrize("state", [{"hang": 2}, {"crash": 1}])
def test_a_failing_driver_holds_up_neither_the_command_nor_its_output(nvidia, state):
    nvidia.node.driver(state)
    started = time.monotonic()
    with nvidia.start("--interval", "100ms", "--", "sh", "-c", "echo up; sleep 2.5") as wrapper:
        assert wrapper.stdout.readline() == b"up\n" and time.monotonic() - started < 1.8
        # A hung child that held these streams would keep them from ending.
        wrapper.communicate(timeout=10)
    assert wrapper.returncode == 0
    assert ("no answer" if "hang" in state else "crashed") in nvidia.absent()["gpu"]


@pytest.mark.parametrize(("index", "is_the_cause"), [(1, True), (3, False)])
def test_an_xid_on_its_own_gpu_confirms_the_verdict_without_the_kernels_log(nvidia, index, is_the_cause):
    (nvidia.node.root / "dev/kmsg").unlink()
    script = f"echo step 1 loss 2.0; sleep 0.4; driver {index}.xid 79; sleep 0.3; echo '{CUDA_FAILURE}'; exit 1"
    nvidia.record(script, status=1, CUDA_VISIBLE_DEVICES="0,1")
    verdict = nvidia.report()["verdict"]
    if is_the_cause:
        assert (verdict["domain"], verdict["cause"], verdict["confidence"]) == ("hardware", "gpu_lost", "confirmed")
        assert verdict["device"]["uuid"] == uuid(1)
        assert b"HARDWARE" in nvidia.done.stderr
    else:
        assert verdict["domain"] != "hardware"
