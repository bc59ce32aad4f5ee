"""The limits on what Kubernetes and Loki answer, against stand-ins. docs/security.md lists them."""

import contextlib
import json
import sqlite3
import time

import pytest
from fake_node import wait_for
from program import diagnose, gaps_of, refusal
from recorded import artifacts_of
from served import Server, stand_in

MB = 1 << 20
STARTED, ENDED = (time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - age)) for age in (600, 60))
PODS = "/api/v1/namespaces/default/pods"
GOOD_TOKEN = "a-token-of-the-cluster"


def failed_pod(name, **metadata):
    ended = {"name": "main", "state": {"terminated": {"exitCode": 1, "reason": "Error", "finishedAt": ENDED}}}
    container = {"name": "main", "resources": {"limits": {"nvidia.com/gpu": "1"}}}
    usual = {"name": name, "namespace": "default", "uid": name, "resourceVersion": "5", "creationTimestamp": STARTED}
    return {
        "metadata": usual | metadata,
        "spec": {"nodeName": f"node-{name}", "containers": [container]},
        "status": {"phase": "Failed", "startTime": STARTED, "containerStatuses": [ended]},
    }


def owned_by(name, kind="Job"):
    return [{"apiVersion": "batch/v1", "kind": kind, "name": name, "uid": name, "controller": True}]


class Cluster:
    """Answers from `routes`, whose values may be functions of the call."""

    def __init__(self):
        self.log = f"{STARTED} RuntimeError: CUDA error: unspecified launch failure\n".encode()
        self.routes = {
            "/version": {"gitVersion": "v1.34.0"},
            "/api": {"versions": ["v1"]},
            "/apis": {"groups": [{"name": "batch", "versions": [{"version": "v1"}]}]},
            "/api/v1": {"resources": [{"name": "pods", "kind": "Pod", "namespaced": True}]},
            "/apis/batch/v1": {"resources": [{"name": "jobs", "kind": "Job", "namespaced": True}]},
            "/apis/batch/v1/namespaces/default/jobs/root": {"metadata": failed_pod("root")["metadata"]},
        }

    def answer(self, call):
        if call.route.endswith("/log"):
            return 200, self.log
        found = self.routes.get(call.route, {"items": [], "metadata": {"resourceVersion": "1"}})
        if callable(found):
            return found(call)
        if "watch" in call.query:
            time.sleep(0.2)
            return 200, b""
        return 200, found

    def has(self, pods):
        self.routes[PODS] = {"items": pods}

    def diagnose(self, *arguments):
        return diagnose(*(arguments or ("-l", "a=b")), env=self.variables)

    def refusal(self):
        return refusal("diagnose", "pod/p", env=self.variables)

    def queries(self, ending):
        return [call.query for call in self.service.calls if call.route.endswith(ending)]


@pytest.fixture
def cluster(tmp_path):
    made = Cluster()
    with stand_in(made.answer) as made.service:
        config = {
            "current-context": "c",
            "clusters": [{"name": "c", "cluster": {"server": made.service.url}}],
            "contexts": [{"name": "c", "context": {"cluster": "c"}}],
        }
        (tmp_path / "kubeconfig").write_text(json.dumps(config))
        made.variables = {"KUBECONFIG": str(tmp_path / "kubeconfig")}
        yield made


def test_size_and_depth_of_an_answer(cluster):
    many_headers = {f"X-{number}": "x" * 10_000 for number in range(27)}
    for answer, why in (
        ((200, bytes(256 * MB + 1)), "the answer is larger than 256 MB"),
        ((200, {}, many_headers), "the answer's headers are larger than 256 kB"),
        ((200, b'{"a":' + b"[" * 128 + b"]" * 128 + b"}"), "the server's answer is not JSON"),
    ):
        cluster.routes[PODS + "/p"] = lambda _, answer=answer: answer
        assert why in cluster.refusal()


def test_no_redirect_is_followed(cluster):
    cluster.routes[PODS + "/p"] = lambda _: (302, b"", {"Location": cluster.service.url + "/elsewhere"})
    assert "302" in cluster.refusal() and not cluster.queries("/elsewhere")


def test_pages_of_a_list(cluster):
    cluster.routes[PODS] = {"items": [], "metadata": {"continue": "again"}}
    assert "there are more than 1000000 pods" in refusal("diagnose", "-l", "a=b", env=cluster.variables)


def test_only_the_first_pods_logs_are_read_whole(cluster):
    cluster.has([failed_pod(f"p{number}") for number in range(40)])
    cluster.diagnose()
    assert sorted(query.get("tailLines", "") for query in cluster.queries("/log")) == [""] * 32 + ["2000"] * 8


def test_pods_that_are_traced_into_the_past(cluster):
    cluster.has([failed_pod(f"p{number}") for number in range(5)])
    cluster.diagnose()
    past = {query.get("fieldSelector") for query in cluster.queries("/pods") if "resourceVersionMatch" in query}
    assert len(past - {None}) == 3


def test_a_long_log_keeps_its_start_and_its_end(cluster):
    line = f"{STARTED} {'.' * 1000}\n".encode()

    def saw_the_middle(megabytes):
        half = line * (megabytes * MB // 2 // len(line))
        last = f"{STARTED} KeyError: 1\n".encode()
        cluster.log = half + f"{STARTED} OSError: [Errno 28] No space left on device\n".encode() + half + last
        report = json.dumps(cluster.diagnose())
        assert "KeyError" in report
        return "No space left" in report

    cluster.has([failed_pod("p")])
    assert saw_the_middle(15) and not saw_the_middle(40)


def test_a_chain_of_owners(cluster):
    names = ["root", *(f"j{number}" for number in range(1, 10))]
    jobs = [failed_pod(name, ownerReferences=owned_by(owner)) for owner, name in zip(names, names[1:], strict=False)]
    cluster.routes["/apis/batch/v1/namespaces/default/jobs"] = {"items": [{"metadata": j["metadata"]} for j in jobs]}
    cluster.has([failed_pod(f"under-{owner}", ownerReferences=owned_by(owner)) for owner in ("j9", "j8")])
    assert [place["pod"] for place in cluster.diagnose("job/root")["allocation"]] == ["under-j8"]


def test_deleted_pods_that_events_name(cluster, tmp_path):
    def event(uid, subject, message):
        return {"metadata": {"uid": uid}, "involvedObject": subject, "message": message, "lastTimestamp": ENDED}

    names = [f"p{number}" for number in range(520)]
    made = [event(f"made-{name}", owned_by("root")[0], f"Created pod: {name}") for name in names]
    own = [event(name, {"kind": "Pod", "name": name, "uid": name}, "Stopping container main") for name in names]
    cluster.routes["/api/v1/namespaces/default/events"] = {"items": made + own}
    cluster.diagnose("job/root", "--bundle", tmp_path / "b.tar.gz")
    assert len(artifacts_of(tmp_path / "b.tar.gz")["pods.json"]["items"]) == 512


def test_a_deleted_pod_is_found_among_the_events_of_other_runs(cluster, tmp_path):
    def event(subject, message):
        return {
            "metadata": {"uid": str(subject)},
            "involvedObject": subject,
            "message": message,
            "lastTimestamp": ENDED,
        }

    names = ("other-a", "root-a", "root-2-a")
    own = [event({"kind": "Pod", "name": name, "uid": name}, "Stopping container main") for name in names]
    made = event(owned_by("root")[0], "Created pod: root-a")
    cluster.routes["/api/v1/namespaces/default/events"] = {"items": [*own, made]}
    cluster.diagnose("job/root", "--bundle", tmp_path / "b.tar.gz")
    saved = artifacts_of(tmp_path / "b.tar.gz")
    assert [event["involvedObject"]["name"] for event in saved["events.json"]["items"]] == ["root-a", "root"]


def pod_with_volumes(count):
    pod, names = failed_pod("p"), [f"v{number}" for number in range(count)]
    pod["status"] = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
    pod["spec"]["volumes"] = [{"name": name, "persistentVolumeClaim": {"claimName": name}} for name in names]
    pod["spec"]["containers"][0]["volumeMounts"] = [{"name": name, "mountPath": f"/{name}"} for name in names]
    return pod


def test_volumes_that_are_measured(cluster):
    cluster.has([pod_with_volumes(20)])
    cluster.diagnose()
    assert len(cluster.queries("/exec")) == 16


def test_output_of_a_command_in_a_pod(cluster):
    def is_measured(padding):
        payloads = (b"\x01" + b"\n" * padding + b"/dev/sdb 1000 900 100 90% /v0\n", b'\x03{"status":"Success"}')
        frames = b"".join(b"\x82\x7f" + len(payload).to_bytes(8, "big") + payload for payload in payloads)
        cluster.routes[PODS + "/p/exec"] = lambda _: (101, frames)
        return "How full the volume v0 is" not in gaps_of(cluster.diagnose())

    cluster.has([pod_with_volumes(1)])
    assert is_measured(MB - 1000) and not is_measured(30 * MB)


def test_a_gpu_daemons_log(cluster):
    pod, plugin = failed_pod("p"), failed_pod("nvidia-device-plugin-x", ownerReferences=owned_by("d", "DaemonSet"))
    plugin["spec"] |= {"nodeName": "node-p", "volumes": [{"name": "v", "hostPath": {"path": "/var/lib/kubelet"}}]}
    plugin["status"]["phase"] = "Running"
    cluster.has([pod])
    node = {"metadata": {"name": "node-p"}, "status": {"conditions": [{"type": "Ready", "status": "True"}]}}
    cluster.routes["/api/v1/nodes"] = {"items": [node]}
    cluster.routes["/api/v1/pods"] = lambda call: (200, {"items": [plugin] if "fieldSelector" in call.query else []})
    cluster.diagnose()
    assert [query["tailLines"] for query in cluster.queries("plugin-x/log")] == ["1000"]


def test_nodes_and_lines_from_loki(cluster, tmp_path):
    def answer(call):
        count = int(call.query["limit"]) if '"node-p0"' in call.query["query"] else 0
        lines = [[str(int(call.query["end"]) - back), "eth0: link up"] for back in range(1, count + 1)]
        return 200, {"status": "success", "data": {"resultType": "streams", "result": [{"values": lines}]}}

    cluster.has([failed_pod(f"p{number}") for number in range(17)])
    with stand_in(answer) as loki:
        report = cluster.diagnose("-l", "a=b", "--loki", loki.url, "--bundle", tmp_path / "b.tar.gz")
    assert "only 16 nodes are asked for" in gaps_of(report).values()
    assert len({call.query["query"] for call in loki.calls}) == 16
    assert artifacts_of(tmp_path / "b.tar.gz")["nodes/node-p0/loki/kernel.log"].count("\n") == 20_000


def serving(cluster, folder):
    return Server(folder, serve={"schedulers": ["kubernetes"]}, **cluster.variables)


def test_size_of_a_watched_object(cluster, tmp_path):
    listed = {"items": [], "metadata": {"resourceVersion": "1"}}
    cluster.routes["/api/v1/pods"] = lambda call: (200, b"x" * 17 * MB if "watch" in call.query else listed)
    with serving(cluster, tmp_path) as server:
        wait_for(lambda: "an object of more than 16 MB" in server.log.read_text())


def test_changes_of_a_pods_health(cluster, tmp_path):
    def revision(number):
        pod = failed_pod("p", resourceVersion=str(number))
        health = {"resourceID": "GPU-1", "health": "Unhealthy" if number % 2 else "Healthy", "message": f"n{number}"}
        status = {"name": "main", "allocatedResourcesStatus": [{"name": "nvidia.com/gpu", "resources": [health]}]}
        return pod | {"status": {"phase": "Running", "containerStatuses": [status]}}

    def changes():
        with contextlib.closing(sqlite3.connect(server.state / "server/records.db")) as records:
            row = records.execute("SELECT health_changes FROM pods WHERE health_changes LIKE '%n210%'").fetchone()
        return row and [change["message"] for change in json.loads(row[0])]

    revisions = [revision(number) for number in range(1, 211)]
    cluster.routes["/api/v1/pods"] = {"items": revisions, "metadata": {"resourceVersion": "210"}}
    with serving(cluster, tmp_path) as server:
        assert wait_for(changes) == [f"n{number}" for number in range(11, 211)]


def test_wrong_tokens_that_are_passed_to_kubernetes(cluster, tmp_path):
    def review(call):
        token = json.loads(call.rfile.read(int(call.headers["Content-Length"])))["spec"]["token"]
        return 201, {"status": {"authenticated": token == GOOD_TOKEN, "user": {"username": "ann"}}}

    cluster.routes["/apis/authentication.k8s.io/v1/tokenreviews"] = review
    with serving(cluster, tmp_path) as server:
        assert server.runs(GOOD_TOKEN) == []
        statuses = [server.call("/api/v1/site", f"wrong-{number}")[0] for number in range(305)]
        assert statuses == [401] * 300 + [429] * 5
        assert len(cluster.queries("/tokenreviews")) == 301
        assert server.runs(GOOD_TOKEN) == server.runs() == []
