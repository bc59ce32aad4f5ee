"""`inquest serve` and the agent, under the roles in deploy/kubernetes."""

import json
import shutil
import sqlite3
import time

import pytest
from fake_node import FAKE_NVML, XID_79, FakeNode, wait_for
from kube_cluster import DEPLOY, IMAGE, LAUNCH_FAILURE, TRAINER, Space, cause_of, uuid_of
from program import BINARY, diagnose, refusal, run
from seeded_incidents import rights_of, seed_incident
from served import READER, Daemon, Server, make_certificate

AGENT = "the-token-of-gpu-node-3"


def server_of(space, folder, serve=None, **variables):
    tokens = [{"token": READER}, {"token": AGENT, "scope": "report", "node": "gpu-node-3"}]
    settings = {"schedulers": ["kubernetes"], **(serve or {})}
    return Server(
        folder, "-n", space.name, tokens=tokens, serve=settings, KUBECONFIG=space.cluster.server_config, **variables
    )


def test_the_answer_outlives_the_pod_the_claim_the_slice_and_the_server(kube, space, tmp_path):
    with server_of(space, tmp_path, {"settle": "8s"}) as server:
        pod, uuid = space.start_on_bad_gpu()
        assert not server.judged("train", cause="gpu_unhealthy")["verdict"]["final"]
        space.crash(pod)
        record = server.judged("train", cause="gpu_unhealthy", confidence="confirmed")
        wait_for(lambda: space.events("Diagnosed"))
        kube.health("gpu-node-1", int(uuid[11]), "Removed")
        kube.api("DELETE", f"/apis/batch/v1/namespaces/{space.name}/jobs/train?propagationPolicy=Background")
        wait_for(lambda: not space.pods())
        server.kill()
        revision = server.start().judged("train", final=True)["verdict"]["revision"]
        events = space.events("Diagnosed")
        assert len(events) == len({event["message"] for event in events}) <= revision
        assert events[0]["involvedObject"]["uid"] == record["id"] and "launch" not in json.dumps(events)
        assert events[0]["message"].startswith("hardware/gpu_unhealthy") and uuid in events[0]["message"]

        for target in (f"run/{record['id']}", "run/train", "job/train", f"pod/{pod['metadata']['name']}"):
            report = diagnose(target, "-n", space.name, env=server.client())
            verdict = report["verdict"]
            assert (verdict["device"]["uuid"], verdict["confidence"], verdict["final"], report["run"]["state"]) == (
                uuid,
                "confirmed",
                True,
                "failed",
            )
        assert LAUNCH_FAILURE in str(report["timeline"])
        assert [entry["time"] is not None for entry in report["timeline"] if "became Unhealthy" in entry["text"]] == [
            True
        ]
        assert server.call(f"/api/v1/runs/{record['id']}/report")[1]["verdict"] == verdict
        assert record["id"] in run("runs", env=server.client()).stdout.decode()
    assert cause_of(diagnose(f"run/{record['id']}", env={"INQUEST_STATE_DIR": str(server.state)})) == "gpu_unhealthy"


def test_late_evidence_revises_the_verdict(kube, space, tmp_path):
    with server_of(space, tmp_path) as server:
        space.job("train", node="gpu-node-2", template=space.template())
        pod = space.running("train")
        gpu = space.claimed_gpu()
        space.crash(pod)
        record = server.judged("train", cause="device_error", revision=1, final=False)
        kube.health("gpu-node-2", gpu, "Xid", "79")
        assert server.judged("train", cause="gpu_lost", revision=2)["verdict"]["device"]["uuid"] == uuid_of(
            "gpu-node-2", gpu
        )
        (tmp_path / "first.tar.gz").write_bytes(server.call(f"/api/v1/runs/{record['id']}/bundle?revision=1")[1])
        assert cause_of(diagnose(tmp_path / "first.tar.gz")) == "device_error"
        wait_for(lambda: len(space.events("Diagnosed")) == 2)


def test_an_eviction_a_stall_and_a_long_wait_are_recorded_and_a_good_run_is_left_alone(kube, space, tmp_path):
    secret = "hf_" + "q" * 34
    with server_of(space, tmp_path, INQUEST_STALL_AFTER="4s", INQUEST_WAIT_AFTER="20s") as server:
        space.pod("waiting", gpus=8)
        space.pod(
            "evicted",
            gpus=1,
            script=f"echo token $HF_TOKEN\n{TRAINER}",
            container={"env": [{"name": "HF_TOKEN", "value": secret}]},
        )
        space.pod("hung", gpus=1, script="echo step 1 loss 2.0; echo step 2 loss 2.0; sleep 600")
        space.pod("well", gpus=1)
        space.job("done", gpus=1, script="echo step 1 loss 2.0")
        space.pod("no-gpu", script="exit 1")
        space.running("evicted")
        kube.api(
            "POST",
            f"{space.pods_path}/evicted/eviction",
            {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "evicted"}},
        )
        server.judged("hung", cause="stalled")
        assert server.runs(name="waiting")[0]["verdict"] is None
        server.judged("waiting", cause="insufficient_gpu")
        evicted = server.judged("evicted", cause="evicted")
        assert server.call(f"/api/v1/runs/{evicted['id']}/report")[1]["run"]["last_step"]
        runs = {one["name"]: (one["state"], one["verdict"]) for one in server.runs()}
        assert (runs["well"], runs["done"], len(runs)) == (("running", None), ("succeeded", None), 5)
        assert cause_of(diagnose("pod/well", "-n", space.name, env=server.client())) == "healthy"
        wait_for(
            lambda: {event["involvedObject"]["name"] for event in space.events("Diagnosed")} >= {"hung", "waiting"}
        )
        assert len(space.events("Diagnosed")) <= 3
    stored = b"".join(path.read_bytes() for path in server.state.rglob("*") if path.is_file())
    assert b"received SIGTERM" in stored and secret.encode() not in stored


def test_a_person_sees_the_namespaces_whose_logs_they_may_read(kube, space, tmp_path):
    other = Space(kube)
    settings = {
        "schedulers": ["kubernetes"],
        "namespaces": [space.name, other.name],
        "proxy_addresses": ["127.0.0.1"],
        "admin_groups": ["ops"],
    }
    tokens = [{"token": READER}, {"token": "only-the-other-namespace", "namespaces": [other.name]}]
    member = kube.account(space.name, "member", "view", only_in=space.name)
    subject = {"roleRef": {"kind": "ClusterRole", "name": "view"}, "subjects": [{"kind": "Group", "name": "vision"}]}
    other.create("rbac.authorization.k8s.io/v1", "RoleBinding", "vision", **subject)
    try:
        for number in range(5):
            for where in (space, other):
                where.pod(f"train-{number}", gpus=8)
        with Server(tmp_path, tokens=tokens, serve=settings, KUBECONFIG=kube.server_config) as server:
            wait_for(lambda: len(server.runs()) == 10)

            def seen(token=None, **headers):
                spaces, page = [], {"next": ""}
                while page["next"] is not None:
                    after = page["next"] and f"&after={page['next']}"
                    page = server.call(
                        f"/api/v1/runs?limit=2{after}",
                        token,
                        headers={key.replace("_", "-"): value for key, value in headers.items()},
                    )[1]
                    spaces += [one["namespace"] for one in page["runs"]]
                return spaces

            assert seen(member) == [space.name] * 5
            assert (
                seen("only-the-other-namespace")
                == seen(X_Forwarded_User="ana", X_Forwarded_Groups="a, vision")
                == [other.name] * 5
            )
            assert seen(X_Forwarded_User="ana", X_Forwarded_Groups="system:masters") == []
            assert len(seen(X_Forwarded_User="ana", X_Forwarded_Groups="ops")) == 10
            foreign = server.runs(namespace=other.name)[0]["id"]
            assert {server.call(f"/api/v1/runs/{foreign}{part}", member)[0] for part in ("", "/report", "/bundle")} == {
                404
            }
            assert server.call("/api/v1/runs", member[:-8] + "tampered")[0] == 401
            assert server.call("/api/v1/runs", kube.token("inquest", "inquest-agent"))[0] == 401
            editor = kube.account(space.name, "editor", "edit", only_in=space.name)
            for name, where in (("ours", space), ("theirs", other)):
                seed_incident(server.state, name, space=where.name)
            assert (rights_of(server, member)["ours"], rights_of(server, editor)["ours"]) == (False, True)
            assert "theirs" not in rights_of(server, editor)
            rejected = server.call("/api/v1/incidents/ours/reject", editor, "POST")[1]
            assert rejected["approver"] == f"system:serviceaccount:{space.name}:editor"
            own = {"KUBECONFIG": kube.kubeconfig(token=member), "INQUEST_SERVER_URL": server.url}
            assert cause_of(diagnose(f"run/{server.runs(member)[0]['id']}", env=own)) == "insufficient_gpu"
            assert "no such run that you may see" in refusal("diagnose", f"run/{foreign}", env=own)
    finally:
        other.close()


def test_old_runs_and_those_over_the_size_are_removed_and_a_run_keeps_to_its_quota(space, tmp_path):
    # The test bed's containerd drops what it has not yet logged when a container exits.
    noise = "head -c 1500000 /dev/urandom | base64; sleep 1; echo KeyError: 1; exit 1"
    limits = {"settle": "1s", "interval": "500ms", "run_megabytes": 1, "store_megabytes": 2}
    with server_of(space, tmp_path, limits) as server:
        for name in ("first", "second", "third", "last"):
            space.pod(name, gpus=1, script=noise)
            server.judged(name, cause="exception", final=True)
        wait_for(lambda: "over serve.store_megabytes" in server.log.read_text())
        names = [one["name"] for one in server.runs()]
        assert "last" in names and "first" not in names
        for folder in (server.state / "server/runs").iterdir():
            assert sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) <= 1 << 20
    with server_of(space, tmp_path, limits | {"keep": "1s"}) as server:
        wait_for(lambda: not server.runs() and not any((server.state / "server/runs").iterdir()))


def test_the_agent_names_the_gpu_and_keeps_rotated_logs_across_kills_of_both(kube, space, tmp_path):
    node = FakeNode(tmp_path / "node", "gpu03")
    files = kube.state / "nodes/gpu-node-3"
    variables = node.variables | {
        "INQUEST_NODE": "gpu-node-3",
        "INQUEST_AGENT_KUBELET_DIR": str(files / "lib/kubelet"),
        "INQUEST_AGENT_POD_LOGS_DIR": str(files / "log/pods"),
        "KUBECONFIG": str(kube.state / "kubeconfig"),
    }
    outbox = node.state / "nodes/gpu-node-3/server-outbox"
    flood = "echo 'Saving checkpoint to /ckpt/step-7.pt'; echo 'Saved checkpoint at step 7'; yes $(printf %0200d 0) | head -c 11000000; echo\n"
    with server_of(space, tmp_path, {"store_megabytes": 1000}) as server:
        arguments = ["agent", "--kubernetes", "--listen", "off"]
        with Daemon(tmp_path, "agent", arguments, variables | server.client(AGENT)) as agent:
            space.pod("train", gpus=4, script=flood + TRAINER)
            pod = space.running("train")
            wait_for(lambda: list(files.glob(f"log/pods/{space.name}_train_*/trainer/0.log.*")))
            server.kill()
            node.kernel(XID_79)
            wait_for(lambda: kube.condition("gpu-node-3", "InquestFault").get("status") == "True")
            space.crash(pod)
            wait_for(lambda: list(outbox.glob("*.log")))
            space.delete(pod)
            agent.kill()
            shutil.copytree(outbox, tmp_path / "unacknowledged")
            server.start()
            agent.start()
            record = server.judged("train", cause="gpu_lost", confidence="confirmed")
            wait_for(lambda: not any(outbox.iterdir()))
            report = wait_for(
                lambda: (found := server.call(f"/api/v1/runs/{record['id']}/report")[1])["run"]["checkpoint"] and found
            )
            assert report["verdict"]["device"]["uuid"] == uuid_of("gpu-node-3", 1) and report["run"]["last_step"]

            def stored():
                with sqlite3.connect(server.state / "server/records.db") as records:
                    rows = records.execute(
                        "SELECT kind, count(*) FROM objects WHERE kind IN ('Look', 'Allocation') GROUP BY kind"
                    ).fetchall()
                return dict(rows), sorted(path.name for path in server.state.glob("server/runs/*/logs/*"))

            before = stored()
            shutil.copytree(tmp_path / "unacknowledged", outbox, dirs_exist_ok=True)
            wait_for(lambda: not any(outbox.iterdir()))
            assert stored() == before and before[0]["Allocation"] == 1
            node.boot()
            agent.kill()
            agent.start()
            wait_for(lambda: kube.condition("gpu-node-3", "InquestFault")["status"] == "False")


def shipped_pod(kube, folder, name):
    """A manifest of deploy/kubernetes, changed only for what the test bed lacks: the image, DNS and a volume."""
    text = kube.kubectl("create", "--dry-run=client", "-o", "json", "-f", DEPLOY / name)
    workload = json.loads(text[text.rindex("\n{") + 1 :] if "\n{" in text else text)
    spec = workload["spec"]["template"]["spec"]
    container = spec["containers"][0]
    spec |= {"hostNetwork": True, "terminationGracePeriodSeconds": 5}
    container |= {
        "image": IMAGE,
        "command": [str(folder / "inquest"), *container["command"][1:]],
        "ports": [],
        "readinessProbe": None,
        "resources": {},
    }
    if workload["spec"].pop("volumeClaimTemplates", None):
        spec["volumes"].append({"name": "state", "emptyDir": {}})
    for number, path in enumerate(("/usr", "/lib", "/lib64", str(folder))):
        spec["volumes"].append({"name": f"own-{number}", "hostPath": {"path": path}})
        container["volumeMounts"].append({"name": f"own-{number}", "mountPath": path, "readOnly": True})
    variables = {
        "KUBERNETES_SERVICE_HOST": "127.0.0.1",
        "KUBERNETES_SERVICE_PORT": "6443",
        "ASAN_OPTIONS": "detect_leaks=0",
    }
    if name == "agent.yaml":
        container["env"] = [one for one in container["env"] if one["name"] != "INQUEST_SERVER_URL"]
        container["command"][4] = str(folder / "node/root")
        spec["nodeSelector"] = {"kubernetes.io/hostname": "gpu-node-3"}
        variables |= {
            "INQUEST_SERVER_URL": "https://127.0.0.1:9876",
            "FAKE_NVML_STATE": str(folder / "node/nvml"),
            "INQUEST_AGENT_INTERVAL": "500ms",
        }
    container["env"] += [{"name": key, "value": value} for key, value in variables.items()]
    return json.dumps(workload)


@pytest.fixture
def installed(kube):
    folder = kube.folder / "installed"
    node = FakeNode(folder / "node", "gpu03")
    shutil.copy(BINARY, folder / "inquest")
    certificate, key = make_certificate(folder)
    files = (
        f"--from-file={name}={path}"
        for name, path in {"tls.crt": certificate, "ca.crt": certificate, "tls.key": key}.items()
    )
    kube.kubectl("create", "secret", "generic", "inquest-tls", "-n", "inquest", *files)
    try:
        for name in ("server.yaml", "agent.yaml"):
            kube.kubectl("create", "-f", "-", stdin=shipped_pod(kube, folder, name))
        yield node
    finally:
        print(kube.kubectl("logs", "-n", "inquest", "-l", "app.kubernetes.io/name=inquest", "--ignore-errors"))
        kube.kubectl("delete", "statefulsets,daemonsets", "--all", "-n", "inquest", "--cascade=foreground")


def test_the_shipped_manifests(kube, space, installed):
    def reason():
        return kube.condition("gpu-node-3", "InquestFault").get("reason")

    assert kube.kubectl("create", "--dry-run=client", "-o", "name", "-k", DEPLOY).count("\n") == 14
    wait_for(lambda: reason() == "NotReadyYet")
    shutil.copytree(FAKE_NVML, installed.root / "run/nvidia/driver/usr/lib/x86_64-linux-gnu")
    wait_for(lambda: reason() == "ChecksPass")

    space.pod("train", gpus=4)
    pod = space.running("train")
    label = "nvidia.com/gpu-driver-upgrade-state"
    kube.api("PATCH", "/api/v1/nodes/gpu-node-3", {"metadata": {"labels": {label: "pod-restart-required"}}})
    wait_for(lambda: reason() == "NotReadyYet")
    installed.kernel(XID_79)
    time.sleep(2)
    assert reason() == "NotReadyYet"
    kube.api("PATCH", "/api/v1/nodes/gpu-node-3", {"metadata": {"labels": {label: "upgrade-done"}}})
    wait_for(lambda: reason() == "FaultFound")
    space.crash(pod)
    wait_for(
        lambda: (
            "hardware/gpu_lost (confirmed) on gpu-node-3, " + uuid_of("gpu-node-3", 1)
            in json.dumps(space.events("Diagnosed"))
        )
    )
    member = kube.kubeconfig(token=kube.account(space.name, "member", "view", only_in=space.name))
    remote = {
        "INQUEST_SERVER_URL": "https://127.0.0.1:9876",
        "INQUEST_SERVER_CA_FILE": str(installed.folder.parent / "tls.crt"),
    }
    assert cause_of(space.diagnose("pod/train", kubeconfig=member, **remote)) == "gpu_lost"

    agent = next(
        one["metadata"]
        for one in kube.api("GET", "/api/v1/namespaces/inquest/pods")["items"]
        if "agent" in one["metadata"]["name"]
    )
    bound = kube.token(
        "inquest",
        "inquest-agent",
        boundObjectRef={"kind": "Pod", "apiVersion": "v1", "name": agent["name"], "uid": agent["uid"]},
    )
    for node, kind, why in (
        ("gpu-node-1", "InquestFault", "only on its own node"),
        ("gpu-node-3", "Ready", "only the condition"),
    ):
        patch = {"status": {"conditions": [{"type": kind, "status": "False"}]}}
        with pytest.raises(AssertionError, match=why):
            kube.api("PATCH", f"/api/v1/nodes/{node}/status", patch, token=bound)
    installed.boot()
    kube.kubectl("delete", "pod", "-n", "inquest", agent["name"])
    wait_for(lambda: reason() == "ChecksPass")
