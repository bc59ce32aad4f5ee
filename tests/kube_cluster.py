"""A real Kubernetes with stand-in GPUs: gpu-node-1 has a DRA driver with a health service, gpu-node-2 one without, as
NVIDIA's is, and gpu-node-3 a device plugin."""

import base64
import contextlib
import ctypes
import itertools
import json
import os
import re
import shutil
import ssl
import subprocess
import tempfile
import time
import urllib.error
import urllib.request
from pathlib import Path

from fake_node import require, wait_for
from program import ROOT, diagnose, run

TOOLS = Path(os.environ.get("K8S_TESTBED_TOOLS", "/var/tmp/k8s-testbed-tools"))
DEPLOY = ROOT / "deploy" / "kubernetes"
SERVER = "https://127.0.0.1:6443"
TAINT_RULES = "/apis/resource.k8s.io/v1alpha3/devicetaintrules"
IMAGE = "localhost/busybox:1"
LAUNCH_FAILURE = "RuntimeError: CUDA error: unspecified launch failure"
# It trains until /tmp/crash appears, and then prints that file and fails.
TRAINER = """trap 'echo "received SIGTERM"; exit 143' TERM
step=0
until [ -e /tmp/crash ]; do step=$((step + 1)); echo "step $step loss 2.31"; sleep 0.5; done
cat /tmp/crash; exit 1"""


def helm_program():
    tools = os.path.dirname(os.environ.get("INQUEST_TEST_PYTHON", "/usr/bin/python3"))
    program = shutil.which("helm", path=tools) or shutil.which("helm")
    require(program, "helm is missing; run scripts/test")
    return program


def uuid_of(node, gpu):
    return f"GPU-10000{node[-1]}0{gpu}-2222-3333-4444-555555555555"


def pod_spec(script=TRAINER, node=None, gpus=0, claim=None, template=None, resources=None, container=None, **more):
    resources = dict(resources or {})
    if gpus:
        resources["limits"] = {"nvidia.com/gpu": gpus, **resources.get("limits", {})}
    if claim or template:
        entry = {"resourceClaimName": claim} if claim else {"resourceClaimTemplateName": template}
        more["resourceClaims"] = [{"name": claim or template, **entry}]
        resources["claims"] = [{"name": claim or template}]
    if node:
        more["nodeSelector"] = {"kubernetes.io/hostname": node}
    main = {"name": "trainer", "image": IMAGE, "command": ["sh", "-c", script], "resources": resources}
    return {
        "restartPolicy": "Never",
        "terminationGracePeriodSeconds": 3,
        "containers": [main | (container or {})],
        **more,
    }


class Cluster:
    def __init__(self, folder, **settings):
        self.folder = Path(folder)
        self.state = self.folder / "cluster"
        self.variables = {"PATH": os.environ["PATH"], "K8S_TESTBED_DIR": str(folder), "K8S_TESTBED_TOOLS": str(TOOLS)}
        self.variables |= {f"K8S_TESTBED_{name.upper()}": value for name, value in settings.items()}
        self.names = itertools.count()

    def bed(self, *arguments, stdin=None):
        command = ["bash", ROOT / "tests/testbed/kubernetes.sh", *map(str, arguments)]
        done = subprocess.run(command, env=self.variables, input=stdin, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def make_opener(self, as_admin):
        tls = ssl.create_default_context(cafile=self.state / "pki/ca.crt")
        tls.verify_flags &= ~ssl.VERIFY_X509_STRICT
        if as_admin:
            tls.load_cert_chain(self.state / "pki/admin.crt", self.state / "pki/admin.key")
        return urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=tls))

    def start(self, with_roles=True):
        self.pid = re.search(r"--target (\d+)", self.bed("up"))[1]
        self.opener, self.opener_for_tokens = self.make_opener(as_admin=True), self.make_opener(as_admin=False)
        if with_roles:
            self.add_roles()

    def add_roles(self):
        self.kubectl(
            "apply", *(f"-f={DEPLOY / name}" for name in ("accounts.yaml", "roles.yaml", "optional/roles.yaml"))
        )
        with self.network():
            self.server_config = self.kubeconfig(token=self.token("inquest", "inquest-server"))
            self.reader_config = self.kubeconfig(token=self.account("default", "reader", "inquest-read"))

    @contextlib.contextmanager
    def network(self):
        """Moves this thread, and whatever it starts, into the cluster's own network."""

        def enter(namespace):
            assert ctypes.CDLL(None).setns(namespace.fileno(), 0) == 0

        with open("/proc/thread-self/ns/net") as outside, open(f"/proc/{self.pid}/ns/net") as inside:
            enter(inside)
            try:
                yield
            finally:
                enter(outside)

    def kubectl(self, *arguments, stdin=None):
        return self.bed("kubectl", *arguments, stdin=stdin)

    def api(self, method, path, body=None, token=None):
        """The answer, or None if there is no such object."""
        kind = "application/merge-patch+json" if method == "PATCH" else "application/json"
        data = None if body is None else json.dumps(body).encode()
        headers = {"Content-Type": kind, **({"Authorization": f"Bearer {token}"} if token else {})}
        request = urllib.request.Request(SERVER + path, data, headers, method=method)
        try:
            with (self.opener_for_tokens if token else self.opener).open(request, timeout=60) as reply:
                return json.load(reply)
        except urllib.error.HTTPError as error:
            assert error.code == 404 and method in ("GET", "DELETE"), error.read()
            return None

    def create(self, api_version, kind, name, space=None, metadata=None, **fields):
        plural = kind.lower() + ("es" if kind.endswith("s") else "s")
        path = f"/{'apis' if '/' in api_version else 'api'}/{api_version}{f'/namespaces/{space}' if space else ''}/{plural}"
        made = {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, **(metadata or {})}, **fields}
        return self.api("POST", path, made)

    def define(self, group, kind, scope="Namespaced"):
        """A custom resource with no controller."""
        plural = kind.lower() + "s"
        schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
        version = {"name": "v1", "served": True, "storage": True, "schema": schema}
        spec = {"group": group, "scope": scope, "names": {"kind": kind, "plural": plural}, "versions": [version]}
        if not self.api("GET", f"/apis/{group}/v1/{plural}"):
            approval = {"annotations": {"api-approved.kubernetes.io": "unapproved"}}
            self.create(
                "apiextensions.k8s.io/v1", "CustomResourceDefinition", f"{plural}.{group}", None, approval, spec=spec
            )
            wait_for(lambda: self.api("GET", f"/apis/{group}/v1/{plural}"))

    def token(self, space, account, **spec):
        path = f"/api/v1/namespaces/{space}/serviceaccounts/{account}/token"
        return self.api("POST", path, {"spec": {"expirationSeconds": 36000, **spec}})["status"]["token"]

    def bind(self, space, account, role, only_in=None):
        self.create(
            "rbac.authorization.k8s.io/v1",
            "RoleBinding" if only_in else "ClusterRoleBinding",
            f"{space}-{account}-{role}",
            only_in,
            roleRef={"kind": "ClusterRole", "name": role},
            subjects=[{"kind": "ServiceAccount", "name": account, "namespace": space}],
        )

    def account(self, space, name, *roles, only_in=None):
        """The token of a new account with these roles."""
        self.create("v1", "ServiceAccount", name, space)
        for role in roles:
            self.bind(space, name, role, only_in)
        return self.token(space, name)

    def kubeconfig(self, cluster=None, **user):
        authority = base64.b64encode((self.state / "pki/ca.crt").read_bytes()).decode()
        server = {"server": SERVER, "certificate-authority-data": authority, **(cluster or {})}
        config = {
            "current-context": "bed",
            "clusters": [{"name": "testbed", "cluster": server}],
            "users": [{"name": "someone", "user": user}],
            "contexts": [{"name": "bed", "context": {"cluster": "testbed", "user": "someone"}}],
        }
        path = self.folder / f"kubeconfig-{next(self.names)}"
        path.write_text(json.dumps(config))
        return str(path)

    def health(self, node, gpu, *state):
        file = self.state / f"nodes/{node}/gpus/gpu-{gpu}"
        (file.parent.parent / "health.new").write_text(" ".join(state) + "\n")
        (file.parent.parent / "health.new").replace(file)

    def node(self, name):
        return self.api("GET", f"/api/v1/nodes/{name}")

    def condition(self, node, kind):
        return next((one for one in self.node(node)["status"]["conditions"] if one["type"] == kind), {})

    def is_whole(self):
        slices = self.api("GET", "/apis/resource.k8s.io/v1/resourceslices")["items"]
        untainted = [device for one in slices for device in one["spec"]["devices"] if not device.get("taints")]
        nodes = self.api("GET", "/api/v1/nodes")["items"]
        offered = self.node("gpu-node-3")["status"]["allocatable"].get("nvidia.com/gpu")
        return (len(untainted), offered) == (8, "4") and not any(node["spec"].get("taints") for node in nodes)

    def taint_rules(self):
        return (self.api("GET", TAINT_RULES) or {"items": []})["items"]

    def lift_holds(self):
        """Removes whatever inquest has left on the nodes and their devices."""
        self.api("DELETE", TAINT_RULES + "?labelSelector=inquest/held")
        for node in self.api("GET", "/api/v1/nodes")["items"]:
            metadata, path = node["metadata"], f"/api/v1/nodes/{node['metadata']['name']}"
            marks = {key: None for key in metadata.get("annotations", {}) if key.startswith("inquest/")}
            if marks:
                taints = [taint for taint in node["spec"].get("taints", []) if "inquest/" not in taint["key"]]
                unmarked = {"annotations": marks, "labels": {"inquest/held": None}}
                self.api("PATCH", path, {"metadata": unmarked, "spec": {"unschedulable": None, "taints": taints}})

    def heal(self):
        self.lift_holds()
        for file in self.state.glob("nodes/*/gpus/*"):
            self.health(file.parent.parent.name, file.name[4:], "Healthy")
        wait_for(self.is_whole, 120)

    def restart(self, component, meanwhile=lambda: None):
        self.bed("signal", component, "KILL")
        try:
            meanwhile()
        finally:
            time.sleep(0.5)
            self.bed("start", component)


@contextlib.contextmanager
def running_cluster(nodes, with_roles=True):
    require(os.geteuid() == 0, "the Kubernetes test bed needs root")
    require(any(TOOLS.glob(".installed-*")), "Kubernetes is missing; run tests/testbed/kubernetes.sh install")
    # A short path, since it holds sockets, and an open one, since a pod's plain user reads from it.
    with tempfile.TemporaryDirectory(prefix="inquest-", dir="/tmp", ignore_cleanup_errors=True) as folder:
        os.chmod(folder, 0o755)
        cluster = Cluster(folder, nodes=nodes)
        try:
            cluster.start(with_roles)
            yield cluster
        finally:
            cluster.bed("down")


class Space:
    """One test's namespace."""

    def __init__(self, cluster, name=None):
        self.cluster, self.name = cluster, name or f"team-{next(cluster.names)}"
        self.pods_path = f"/api/v1/namespaces/{self.name}/pods"
        cluster.create("v1", "Namespace", self.name)
        wait_for(lambda: cluster.api("GET", f"/api/v1/namespaces/{self.name}/serviceaccounts/default"))

    def close(self):
        for kind in ("batch/v1/jobs", "apps/v1/daemonsets", "apps/v1/statefulsets"):
            group, plural = kind.rsplit("/", 1)
            self.cluster.api("DELETE", f"/apis/{group}/namespaces/{self.name}/{plural}?propagationPolicy=Background")
        wait_for(lambda: not self.cluster.api("DELETE", self.pods_path + "?gracePeriodSeconds=1")["items"])
        self.cluster.heal()

    def create(self, api_version, kind, name, metadata=None, **fields):
        return self.cluster.create(api_version, kind, name, self.name, metadata, **fields)

    def pod(self, name, metadata=None, **spec):
        return self.create("v1", "Pod", name, metadata, spec=pod_spec(**spec))

    def job(self, name, job=None, metadata=None, **spec):
        fields = {"backoffLimit": 0, "template": {"spec": pod_spec(**spec)}, **(job or {})}
        return self.create("batch/v1", "Job", name, metadata, spec=fields)

    def template(self, name="gpu", count=1):
        """Its claims are named so that a 1.34 kubelet reports their health, and so only one can exist at a time."""
        requests = [{"name": "gpu", "exactly": {"deviceClassName": "gpu.nvidia.com", "count": count}}]
        metadata = {"labels": {"testbed/name-after-pod-claim": "true"}}
        spec = {"metadata": metadata, "spec": {"devices": {"requests": requests}}}
        self.create("resource.k8s.io/v1", "ResourceClaimTemplate", name, spec=spec)
        return name

    def event(self, subject, reason, message, source="karpenter", space=None):
        reference = {key: subject["metadata"].get(key) for key in ("name", "namespace", "uid")}
        reference |= {key: subject[key] for key in ("apiVersion", "kind")}
        now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        fields = {"reason": reason, "message": message, "source": {"component": source}, "lastTimestamp": now}
        name = f"event-{next(self.cluster.names)}"
        self.cluster.create("v1", "Event", name, space or self.name, involvedObject=reference, type="Warning", **fields)

    def events(self, reason):
        return self.cluster.api("GET", f"/api/v1/namespaces/{self.name}/events?fieldSelector=reason={reason}")["items"]

    def jobs(self):
        listed = self.cluster.api("GET", f"/apis/batch/v1/namespaces/{self.name}/jobs")["items"]
        return {job["metadata"]["name"]: job for job in listed}

    def pods(self, prefix=""):
        return [
            pod
            for pod in self.cluster.api("GET", self.pods_path)["items"]
            if pod["metadata"]["name"].startswith(prefix)
        ]

    def until(self, prefix, text):
        """The first pod of that name whose status holds the text."""
        return wait_for(lambda: next((pod for pod in self.pods(prefix) if text in json.dumps(pod["status"])), None), 60)

    def running(self, prefix):
        return self.until(prefix, '"ready": true')

    def failed(self, prefix):
        return self.until(prefix, '"phase": "Failed"')

    def delete(self, pod):
        name = pod["metadata"]["name"]
        self.cluster.api("DELETE", f"{self.pods_path}/{name}")
        wait_for(lambda: not self.cluster.api("GET", f"{self.pods_path}/{name}"))

    def run_in(self, pod, script):
        # The container may end before the command's own status is out.
        with contextlib.suppress(AssertionError):
            self.cluster.kubectl("exec", "-n", self.name, pod["metadata"]["name"], "--", "sh", "-c", script)

    def crash(self, pod, last_words=LAUNCH_FAILURE):
        self.until(pod["metadata"]["name"], '"running"')
        self.run_in(pod, f"echo '{last_words}' >/tmp/words && mv /tmp/words /tmp/crash")
        return self.failed(pod["metadata"]["name"])

    def claimed_gpu(self, claim="gpu"):
        found = self.cluster.api("GET", f"/apis/resource.k8s.io/v1/namespaces/{self.name}/resourceclaims/{claim}")
        return int(found["status"]["allocation"]["devices"]["results"][0]["device"][4:])

    def start_on_bad_gpu(self, name="train"):
        """A Job whose DRA device has turned unhealthy under it. Gives its pod and the device's UUID."""
        self.job(name, node="gpu-node-1", template=self.template())
        self.until(name, '"Healthy"')
        gpu = self.claimed_gpu()
        self.cluster.health("gpu-node-1", gpu, "Unhealthy")
        return self.until(name, '"Unhealthy"'), uuid_of("gpu-node-1", gpu)

    def environment(self, kubeconfig=None, **variables):
        return {"KUBECONFIG": kubeconfig or self.cluster.reader_config, **variables}

    def diagnose(self, *arguments, kubeconfig=None, **variables):
        return diagnose("-n", self.name, *arguments, env=self.environment(kubeconfig, **variables))

    def inquest(self, *arguments, kubeconfig=None, **variables):
        return run(*arguments, "-n", self.name, env=self.environment(kubeconfig, **variables))


def cause_of(report):
    return report["verdict"]["cause"]


def steps_of(report):
    return {step["name"]: step["outcome"] for step in report["steps"]}


def advice_of(report):
    return "\n".join(f"{action['why']} {action['command']}" for action in report["actions"])


def advisories_of(report):
    return "\n".join(f"{note['text']}: {note['why']}" for note in report["advisories"])
