"""The history of a pod, from the agent and from a wrapper inside it."""

import shutil

from fake_node import FakeNode, wait_for
from kube_cluster import uuid_of
from kube_remedies import Retrier, changes, declaring
from program import BINARY
from served import READER, Daemon, Server

AGENT = "the-token-of-gpu-node-3"
TOKENS = [{"token": READER}, {"token": AGENT, "scope": "report", "node": "gpu-node-3"}]


def server_of(space, folder):
    config = space.cluster.server_config
    return Server(folder, "-n", space.name, tokens=TOKENS, serve={"schedulers": ["kubernetes"]}, KUBECONFIG=config)


def view(server, record, name):
    status, body = server.call(f"/api/v1/runs/{record['id']}/{name}")
    assert status == 200, body
    return body


def charts_of(server, record):
    # As the page does. It has the server read the logs again, which give the steps.
    view(server, record, "report")
    return {chart["metric"]: chart for chart in view(server, record, "series")["charts"]}


def agent_for(server, kube, folder):
    node = FakeNode(folder / "node", "gpu03")
    node.driver({f"{gpu}.utilization": 87 for gpu in range(4)})
    (node.root / "sys/fs/cgroup").mkdir(parents=True)
    for group in (kube.state / "cgroups").read_text().split():
        link = node.root / "sys/fs/cgroup" / group.split("/")[4]
        if group.endswith("gpu-node-3") and not link.exists():
            link.symlink_to(group)
    files = kube.state / "nodes/gpu-node-3"
    variables = node.variables | {
        "INQUEST_NODE": "gpu-node-3",
        "INQUEST_AGENT_KUBELET_DIR": str(files / "lib/kubelet"),
        "INQUEST_AGENT_POD_LOGS_DIR": str(files / "log/pods"),
        "INQUEST_RECORD_INTERVAL": "500ms",
        "KUBECONFIG": str(kube.state / "kubeconfig"),
    }
    return Daemon(folder, "agent", ["agent", "--kubernetes", "--listen", "off"], variables | server.client(AGENT))


def test_the_ladder_cuts_memory_to_the_recorded_peak_of_the_recipes_last_good_run(kube, space, tmp_path):
    retrier = Retrier(space, tmp_path)
    spec = {"gpus": 1, "script": "dd if=/dev/zero bs=100M count=1 | sleep 5; echo step 1 loss 2.0"}
    acting = retrier.server({"mode": "propose"}, {"tokens": TOKENS}, wait_after="1s")
    with acting as server, agent_for(server, kube, tmp_path):
        space.job("measured", **spec)
        (record,) = wait_for(lambda: server.runs(name="measured", state="succeeded"))
        wait_for(lambda: "memory" in charts_of(server, record))
        space.job("greedy", metadata=declaring("less_memory: true"), resources={"requests": {"memory": "4Ti"}}, **spec)
        proposed = changes(server.incident("job/greedy", "proposed")["plan"])
        assert changes(retrier("retry", "job/greedy", INQUEST_WAIT_AFTER="1s", **server.client())) == proposed
    assert 120 <= int(proposed["memory requests"][1].removesuffix("Mi")) <= 135


def test_the_agent_records_a_pod_that_knows_nothing_of_it(kube, space, tmp_path):
    with server_of(space, tmp_path) as server, agent_for(server, kube, tmp_path):
        space.job("train", gpus=2)
        space.pod("private", gpus=1, container={"env": [{"name": "INQUEST_RECORD_RESOURCES", "value": "false"}]})
        pod = space.running("train")
        record, private = (wait_for(lambda name=name: server.runs(name=name))[0] for name in ("train", "private"))
        wait_for(lambda: {"gpu_utilization", "cpu", "memory", "step_time"} <= set(charts_of(server, record)))
        charts = charts_of(server, record)
        held = {member["device"] for member in charts["gpu_utilization"]["members"]}
        assert len(held) == 2 and held < {uuid_of("gpu-node-3", gpu) for gpu in range(4)}
        assert set(charts["gpu_utilization"]["mean"]) - {None} == {87} and charts["memory"]["scope"] == "run"
        wait_for(lambda: "turned off" in str(view(server, private, "series")["absent"]))
        assert "gpu_utilization" not in charts_of(server, private)

        space.crash(pod, "KeyError: 7")
        server.judged("train", cause="exception")
        details = view(server, record, "details")
        assert '"nvidia.com/gpu": "2"' in details["spec"] and details["logs"][0]["container"] == "trainer"
        assert [line["text"] for line in view(server, record, "logs?q=keyerror&container=trainer")["lines"]] == [
            "KeyError: 7"
        ]
        assert [row["name"] for row in server.runs(device=min(held))] == ["train"]
        assert server.call("/api/v1/nodes/gpu-node-3")[1]["history"]


def test_wrappers_in_a_jobs_pods_join_its_run_by_their_service_account(kube, space, tmp_path):
    program = shutil.copy(BINARY, kube.folder / "inquest-wrapper")
    paths = ("/usr", "/lib", "/lib64", str(program))
    script = "for n in 1 2 3 4 5; do echo step $n loss 2; sleep 0.3; done"
    with server_of(space, tmp_path) as server:
        variables = {
            "INQUEST_SERVER_URL": server.url,
            "INQUEST_STATE_DIR": "/tmp/state",
            "ASAN_OPTIONS": "detect_leaks=0",
        }
        container = {
            "command": [str(program), "run", "--project", "llm", "--", "/bin/sh", "-c", script],
            "env": [
                *({"name": name, "value": value} for name, value in variables.items()),
                {"name": "POD_NAME", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}},
            ],
            "volumeMounts": [{"name": f"own-{n}", "mountPath": path, "readOnly": True} for n, path in enumerate(paths)],
        }
        volumes = [{"name": f"own-{n}", "hostPath": {"path": path}} for n, path in enumerate(paths)]
        indexed = {"completionMode": "Indexed", "completions": 2, "parallelism": 2}
        space.job("train", indexed, gpus=1, container=container, volumes=volumes, hostNetwork=True)
        (record,) = wait_for(lambda: server.runs(state="succeeded", project="llm"))
        assert (record["kind"], record["name"], len(server.runs())) == ("Job", "train", 1)
        assert {member["node"] for member in charts_of(server, record)["step"]["members"]} == {"gpu-node-3"}
        assert (
            len([log for log in view(server, record, "details")["logs"] if log["source"].endswith("/output.log")]) == 2
        )
