"""One server for several clusters."""

import json
import urllib.request

import pytest
from program import refusal, run
from replicas import NODE, node_report, record, replica
from served import READER
from testbed.engines import DIRECT

LABS_OWN = "the-token-of-the-lab-alone"


def with_lab(folder, stores=None, **lab):
    own = {
        "serve": {"schedulers": ["slurm"], "tokens": [{"token": LABS_OWN}]},
        "slurm_conf": "/dev/null",
        "spool_dir": str(folder / "lab"),
    }
    (folder / "lab.yaml").write_text(json.dumps(own | lab))
    return replica(folder, stores or {}, clusters=[{"name": "lab", "config": str(folder / "lab.yaml")}])


@pytest.mark.parametrize("stores", ["", "postgres s3"], indirect=True)
def test_each_cluster_has_its_own_runs_and_tokens(stores, tmp_path):
    with with_lab(tmp_path, stores) as server:
        root = server.url
        in_main = record(server, tmp_path)
        assert server.call("/api/v1/site")[1]["clusters"] == ["lab"]
        assert [server.call("/api/v1/runs", LABS_OWN)[0], server.call("/clusters/other/api/v1/runs")[0]] == [401, 404]
        server.url = f"{root}/clusters/lab"
        in_lab = record(server, tmp_path)
        assert [one["id"] for one in server.runs(LABS_OWN)] == [in_lab] != [in_main]
        assert server.call("/api/v1/nodes/n1/reports/1", NODE, "PUT", node_report())[0] == 401
        assert DIRECT.open(urllib.request.Request(f"{server.url}/fleet?token={READER}")).status == 200
        done = run(
            "store",
            "backup",
            tmp_path / "backup",
            "--cluster=lab",
            "--config",
            tmp_path / "server.yaml",
            env=server.variables,
        )
        assert done.stdout.startswith(b"Copied 1 run")


def test_two_clusters_may_not_watch_one_scheduler(tmp_path):
    for lab, why in (
        ({"serve": {}}, "must set serve.schedulers"),
        ({"serve": {"schedulers": ["kubernetes"]}}, "kubernetes.context of its own"),
        ({"spool_dir": str(tmp_path / "server-state/spool")}, "spool_dir of its own"),
    ):
        server = with_lab(tmp_path, **lab)
        assert why in refusal("config", "check", "--config", tmp_path / "server.yaml", env=server.variables)
