"""docs/guides/kubernetes.md, block by block, with the packaged program, image and chart."""

import base64
import contextlib
import json
import os
import re
import shutil
import socket
import socketserver
import ssl
import subprocess
import threading
import urllib.request

import pytest
from fake_node import FAKE_NVML, XID_79, FakeNode, wait_for
from kube_cluster import TOOLS, Space, helm_program, running_cluster, uuid_of
from packaged import VERSION, package
from program import ROOT

GUIDE = (ROOT / "docs/guides/kubernetes.md").read_text()
NODES = ("gpu-node-1", "gpu-node-2")
BRIDGE = "203.0.113.1"
OWN = "/api/v1/namespaces/inquest"
# There is no registry, so the image goes straight to the nodes; and the first install also gets the bed's values.
STAND_INS = f"""
skopeo() {{
  for node in {" ".join(NODES)}; do
    bash {ROOT}/tests/testbed/kubernetes.sh node-exec $node sh -ec \\
      "ctr -n k8s.io images import -; ctr -n k8s.io images tag localhost/inquest:{VERSION} ${{4#docker://}}" <"${{3#oci-archive:}}"
  done
}}
helm() {{ if [ "$1" = install ]; then command helm "$@" -f bed.json; else command helm "$@"; fi; }}
"""


class Operator:
    """A shell in a folder with the release's files, which goes through the guide."""

    def __init__(self, kube):
        self.folder = kube.folder / "operator"
        (self.folder / "bin").mkdir(parents=True)
        for name in (f"inquest-{VERSION}-image.tar", f"inquest-{VERSION}.tgz"):
            (self.folder / name).symlink_to(package(name))
        archive = package(f"inquest-{VERSION}-linux-{os.uname().machine}.tar.gz")
        subprocess.run(["tar", "--strip-components=1", "-xf", archive], cwd=self.folder, check=True)
        programs = {"helm": helm_program(), "kubectl": TOOLS / "conda/bin/kubectl", "kubectl-inquest": "inquest"}
        for name, program in programs.items():
            (self.folder / "bin" / name).unlink(missing_ok=True)
            (self.folder / "bin" / name).symlink_to(program)
        own = {"HOME": str(self.folder), "KUBECONFIG": str(kube.state / "kubeconfig"), "SLURM_CONF": "/dev/null"}
        own |= {"INQUEST_STATE_DIR": str(self.folder / "state"), "PATH": f"{self.folder}/bin:{os.environ['PATH']}"}
        self.variables = kube.variables | own
        (self.folder / "exported").touch()
        self.blocks = re.findall(r"^```sh\n(.*?)^```", GUIDE, re.M | re.S)

    def shell(self, script):
        whole = f"{STAND_INS}\n. ./exported\n{script}\nexport -p >exported"
        options = {"cwd": self.folder, "env": self.variables, "capture_output": True, "text": True, "timeout": 180}
        done = subprocess.run(["bash", "-eo", "pipefail", "-c", whole], stdin=subprocess.DEVNULL, **options)
        print(script, done.stdout, done.stderr, sep="\n")
        assert done.returncode == 0
        return done.stdout

    def follow(self, having):
        """Runs the guide's next block."""
        assert having in self.blocks[0]
        return self.shell(self.blocks.pop(0))

    @contextlib.contextmanager
    def second_terminal(self):
        command = re.search("`(kubectl .*port-forward .*?)`", GUIDE)[1]
        with subprocess.Popen(command.split(), env=self.variables, stdout=subprocess.PIPE) as process:
            try:
                assert b"Forwarding" in process.stdout.readline()
                yield
            finally:
                process.kill()


@contextlib.contextmanager
def forwarding(port, destination):
    """Passes what pods send to that port of the bridge on to `destination()`."""

    def copy(source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            if not (host := destination()):
                return
            with contextlib.suppress(OSError), socket.create_connection((host, port)) as onward:
                threading.Thread(target=copy, args=(self.request, onward), daemon=True).start()
                copy(onward, self.request)

    with socketserver.ThreadingTCPServer((BRIDGE, port), Handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()


def ready_server(kube):
    selector = "labelSelector=kubernetes.io/service-name=inquest"
    slices = kube.api("GET", f"/apis/discovery.k8s.io/v1/namespaces/inquest/endpointslices?{selector}")["items"]
    endpoints = (one for found in slices for one in found["endpoints"] or [])
    return next((one["addresses"][0] for one in endpoints if one["conditions"]["ready"]), None)


def offer_a_volume(kube):
    (kube.folder / "volume").mkdir()
    on_node = {"key": "kubernetes.io/hostname", "operator": "In", "values": [NODES[1]]}
    volume = {
        "capacity": {"storage": "20Gi"},
        "accessModes": ["ReadWriteOnce"],
        "local": {"path": str(kube.folder / "volume")},
        "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [on_node]}]}},
    }
    kube.create("v1", "PersistentVolume", "state", spec=volume)


def values_for_the_bed(kube):
    api = {"KUBERNETES_SERVICE_HOST": "kubernetes.default.svc", "KUBERNETES_SERVICE_PORT": "6443"}
    # Each agent reads a made-up machine, and never this one's kernel log.
    machine = f"/host{kube.folder}/$(INQUEST_NODE)"
    driver = {"FAKE_NVML_STATE": f"{machine}/nvml", "LD_LIBRARY_PATH": f"{machine}/runtime"}
    variables = {"server": api, "agent": api | driver | {"INQUEST_ROOT": f"{machine}/root"}}
    # There is no DNS, and nothing routes a Service's address.
    (kube.folder / "hosts").write_text(f"{BRIDGE} kubernetes.default.svc inquest.inquest.svc\n")
    hosts = {
        "volumes": [{"name": "hosts", "hostPath": {"path": str(kube.folder / "hosts")}}],
        "volumeMounts": [{"name": "hosts", "mountPath": "/etc/hosts", "readOnly": True}],
    }
    values = {
        component: hosts | {"env": [{"name": name, "value": value} for name, value in own.items()]}
        for component, own in variables.items()
    }
    values["agent"]["settings"] = {"agent": {"interval": "1s"}}
    return values | {"serviceMonitor": {"enabled": True}}


@pytest.fixture
def kube():
    package(f"inquest-{VERSION}-image.tar")
    with running_cluster("plugin plugin", with_roles=False) as cluster, cluster.network():
        offer_a_volume(cluster)
        cluster.define("monitoring.coreos.com", "ServiceMonitor")
        with forwarding(6443, lambda: "127.0.0.1"), forwarding(9876, lambda: ready_server(cluster)):
            yield cluster
            print(cluster.kubectl("get", "pods", "-n", "inquest"))
            print(
                cluster.kubectl("logs", "-n", "inquest", "-l", "app.kubernetes.io/name", "--ignore-errors", "--prefix")
            )


@pytest.fixture
def machine(kube):
    """The first node's."""
    machines = [FakeNode(kube.folder / node, f"gpu0{node[-1]}") for node in NODES]
    libraries = f"usr/lib/{os.uname().machine}-linux-gnu"
    for one in machines:
        shutil.copytree(FAKE_NVML, one.root / "run/nvidia/driver" / libraries)
        # The stand-in for NVML needs these, and NVIDIA's does not.
        (one.folder / "runtime").mkdir()
        for name in ("libstdc++.so.6", "libgcc_s.so.1"):
            shutil.copy(f"/{libraries}/{name}", one.folder / "runtime")
    return machines[0]


def wait_for_check(kube, node, reason):
    wait_for(lambda: kube.condition(node, "InquestFault").get("reason") == reason)


def lose_a_gpu_under_a_job(space, machine, gpu):
    on_first = {"matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "In", "values": [NODES[0]]}]}
    preferred = {"preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 100, "preference": on_first}]}
    job = space.job("train", gpus=4, affinity={"nodeAffinity": preferred})
    pod = space.running("train")
    assert pod["spec"]["nodeName"] == NODES[0]
    machine.kernel(XID_79.replace(":2a:", f":{gpu + 1}a:"))
    wait_for_check(space.cluster, NODES[0], "FaultFound")
    space.crash(pod)
    return job


def reboot(kube, machine):
    machine.boot()
    kube.api(
        "DELETE", f"{OWN}/pods?labelSelector=app.kubernetes.io/component=agent&fieldSelector=spec.nodeName={NODES[0]}"
    )
    wait_for_check(kube, NODES[0], "ChecksPass")


def secret(kube, name, key):
    return base64.b64decode(kube.api("GET", f"{OWN}/secrets/{name}")["data"][key]).decode()


def read_as_prometheus(kube, path):
    endpoint = kube.api("GET", "/apis/monitoring.coreos.com/v1/namespaces/inquest/servicemonitors/inquest-server")
    (endpoint,) = endpoint["spec"]["endpoints"]
    tls = ssl.create_default_context(cadata=secret(kube, **endpoint["tlsConfig"]["ca"]["secret"]))
    headers = {"Authorization": "Bearer " + secret(kube, **endpoint["authorization"]["credentials"])}
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=tls))
    with opener.open(urllib.request.Request(f"https://localhost:9876{path}", headers=headers), timeout=60) as reply:
        return reply.read().decode()


def test_the_guide_from_nothing_deployed_to_removal(kube, machine):
    operator, space = Operator(kube), Space(kube, "ml")
    (operator.folder / "bed.json").write_text(json.dumps(values_for_the_bed(kube)))

    space.job("train", script="echo 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2 GiB'; exit 1")
    space.failed("train")
    assert "CUDA out of memory" in operator.follow("kubectl inquest")
    operator.shell("kubectl -n ml delete job train --cascade=foreground")

    assert re.search(r"^inquest-0 +1/1", operator.follow("helm install"), re.M)
    for node in NODES:
        wait_for_check(kube, node, "ChecksPass")
    authority = secret(kube, "inquest-tls", "ca.crt")
    with operator.second_terminal():
        operator.follow("export INQUEST_SERVER_URL")
        first = lose_a_gpu_under_a_job(space, machine, gpu=1)["metadata"]["uid"]
        event = f"hardware/gpu_lost (confirmed) on {NODES[0]}, {uuid_of(NODES[0], 1)}"
        wait_for(lambda: event in json.dumps(space.events("Diagnosed")))
        shown = operator.follow("inquest diagnose")
        assert event in shown and "HARDWARE  GPU fell off the bus (confirmed)" in shown and "Xid 79" in shown
        assert not kube.node(NODES[0])["spec"].get("unschedulable")
        metrics = read_as_prometheus(kube, "/metrics")
        assert set(re.findall(r"^inquest_server_part_up\S+ (\d)", metrics, re.M)) == {"1"}
        assert json.loads(read_as_prometheus(kube, "/api/v1/runs"))["runs"] == []
    reboot(kube, machine)
    wait_for(lambda: not space.pods())

    # A typing error stops the server, says why, and does not stand in the way of the next upgrade.
    upgrade = f"helm upgrade inquest inquest-{VERSION}.tgz -n inquest --reset-then-reuse-values"
    operator.shell(f"{upgrade} --set server.settings.policy.mode=akt")
    wait_for(lambda: "policy.mode" in json.dumps((kube.api("GET", f"{OWN}/pods/inquest-0") or {}).get("status")))
    operator.follow("acting:")
    lose_a_gpu_under_a_job(space, machine, gpu=2)
    (copy,) = wait_for(lambda: set(space.jobs()) - {"train"})
    assert space.running(copy)["spec"]["nodeName"] == NODES[1]
    wait_for(lambda: kube.node(NODES[0])["spec"].get("unschedulable"))
    reboot(kube, machine)
    assert NODES[0] in operator.follow("inquest release")
    assert not kube.node(NODES[0])["spec"].get("unschedulable")

    assert "(acting.fix): yes" in operator.follow("helm upgrade")
    assert secret(kube, "inquest-tls", "ca.crt") == authority
    with operator.second_terminal():
        # Another GPU has failed since, after a reboot.
        shown = operator.shell(f"inquest diagnose run/{first}")
        assert "GPU fell off the bus (confirmed)" in shown and uuid_of(NODES[0], 1) in shown
        assert not re.search(f"Device .*{uuid_of(NODES[0], 2)}", shown)

    operator.follow("helm uninstall")
    assert operator.blocks == []
    assert [kube.condition(node, "InquestFault") for node in NODES] == [{}, {}]
    kinds = "pods,services,secrets,clusterroles,clusterrolebindings,rolebindings,validatingadmissionpolicies"
    assert kube.kubectl("get", kinds, "-A", "-o", "name", "-l", "app.kubernetes.io/name=inquest") == ""
    assert kube.api("GET", f"{OWN}/persistentvolumeclaims/state-inquest-0")["status"]["phase"] == "Bound"
