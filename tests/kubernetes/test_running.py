"""Whether a running job is well, and `--watch`."""

import contextlib
import json
import signal
import subprocess
import time

from fake_node import wait_for
from kube_cluster import IMAGE, advice_of, advisories_of, cause_of
from program import BINARY, ENVIRONMENT, diagnose, gaps_of


@contextlib.contextmanager
def watching(space, folder, target, **variables):
    command = [BINARY, "diagnose", target, "-n", space.name, "--watch", "--interval", "300ms", "--format", "json"]
    log = folder / "changes"
    env = ENVIRONMENT | space.environment(**variables)
    with (
        log.open("w") as changes,
        subprocess.Popen(command, cwd=folder, env=env, stdout=subprocess.PIPE, stderr=changes) as watch,
    ):
        watch.said = lambda text: wait_for(lambda: text in log.read_text()) and log.read_text()
        try:
            yield watch
        finally:
            watch.kill()


def test_no_progress_a_lost_loss_and_a_pod_that_does_not_start(space):
    steps = "for step in 1 2 3; do echo step $step loss 2.0; done; "
    space.pod("hung", script=steps + "sleep 600")
    space.pod("talking", script=steps + "while :; do echo evaluating; sleep 0.2; done")
    space.pod("nan", script=steps + "for step in $(seq 4 60); do echo step $step loss nan; done; sleep 600")
    space.pod("init", initContainers=[{"name": "wait", "image": IMAGE, "command": ["sleep", "600"]}])
    for name in ("hung", "talking", "nan"):
        space.running(name)
    assert [cause_of(space.diagnose(f"pod/{name}")) for name in ("hung", "init")] == ["healthy", "healthy"]
    time.sleep(3.5)
    reports = {
        name: space.diagnose(f"pod/{name}", INQUEST_STALL_AFTER="3s", INQUEST_WAIT_AFTER="3s")
        for name in ("hung", "talking", "nan", "init")
    }
    assert {name: (report["verdict"]["rule"], report["run"]["state"]) for name, report in reports.items()} == {
        "hung": ("live.no_progress", "running"),
        "talking": (None, "running"),
        "nan": ("progress.nan_loss", "running"),
        "init": ("live.not_starting", "pending"),
    }
    assert "since step 3: it still prints" in advisories_of(reports["talking"])


def test_a_filling_volume_by_the_kubelet_or_by_df(kube, space, tmp_path):
    kube.bed("node-exec", "gpu-node-1", "sh", "-c", "mkdir /run/ckpt && mount -t tmpfs -o size=20m tmpfs /run/ckpt")
    kube.create(
        "storage.k8s.io/v1",
        "StorageClass",
        space.name,
        provisioner="kubernetes.io/no-provisioner",
        allowVolumeExpansion=True,
    )
    here = {"matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "In", "values": ["gpu-node-1"]}]}
    size = {"accessModes": ["ReadWriteOnce"], "storageClassName": space.name}
    volume = {
        **size,
        "capacity": {"storage": "1Gi"},
        "local": {"path": "/run/ckpt"},
        "nodeAffinity": {"required": {"nodeSelectorTerms": [here]}},
    }
    kube.create("v1", "PersistentVolume", space.name, spec=volume)
    space.create("v1", "PersistentVolumeClaim", "ckpt", spec={**size, "resources": {"requests": {"storage": "1Gi"}}})
    mount = {"volumeMounts": [{"name": "ckpt", "mountPath": "/my ckpt"}]}
    space.pod("train", volumes=[{"name": "ckpt", "persistentVolumeClaim": {"claimName": "ckpt"}}], container=mount)
    pod = space.running("train")
    member = kube.kubeconfig(token=kube.account(space.name, "member", "admin", only_in=space.name))
    operator = kube.kubeconfig(token=kube.account(space.name, "operator", "inquest-read", "inquest-volumes"))
    why = gaps_of(space.diagnose("pod/train"))["How full the volume ckpt is"]
    assert "get nodes/proxy" in why and "pods/exec" in why
    with watching(space, tmp_path, "pod/train", kubeconfig=member) as watch:
        watch.said("Running, and all is well")
        space.run_in(pod, "dd if=/dev/zero of='/my ckpt/1.pt' bs=1M count=17")
        assert "at the rate of the last" in watch.said(
            "The volume ckpt is 85% full: 3 MiB is left, so it is full in about"
        )
        watch.send_signal(signal.SIGINT)
        assert "if its storage class allows it" in advice_of(json.loads(watch.communicate(timeout=60)[0]))
    report = wait_for(lambda: (found := space.diagnose("pod/train", kubeconfig=operator))["advisories"] and found)
    assert (cause_of(report), report["verdict"]["title"]) == ("healthy", "Running, with warnings")
    assert "85% full" in advisories_of(report) and advice_of(report).startswith("Enlarge ckpt kubectl patch pvc")


def test_a_watch_prints_changes_and_ends_with_what_the_cluster_has_erased(kube, space, tmp_path):
    space.job("train", node="gpu-node-1", template=space.template(), job={"ttlSecondsAfterFinished": 0})
    pod = space.until("train", '"Healthy"')
    with watching(space, tmp_path, "job/train") as watch:
        watch.said("train is running")
        kube.health("gpu-node-1", space.claimed_gpu(), "Unhealthy")
        watch.said("gpu-node-1")
        space.run_in(pod, "echo 'RuntimeError: CUDA error: unspecified launch failure' >/tmp/crash")
        report = json.loads(watch.communicate(timeout=90)[0])
        assert watch.returncode == 0 and watch.said("the evidence is in").count("all is well") == 1
    assert (cause_of(report), report["run"]["state"]) == ("gpu_unhealthy", "failed") and report["run"]["last_step"]
    assert diagnose(*tmp_path.glob("inquest-train-*.tar.gz"))["verdict"] == report["verdict"]
