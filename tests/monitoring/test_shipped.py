"""The dashboards and alert rules of deploy/monitoring, against a real agent, server and Prometheus."""

import json
import re
import subprocess

from fake_node import XID_79, FakeNode, wait_for
from program import ROOT
from recorded import Recorded
from replicas import RECORDER, engine, metric, record, replica
from served import READER, Daemon, free_address
from testbed.engines import DIRECT, Prometheus

SHIPPED = ROOT / "deploy/monitoring"


def test_each_alert_fires_when_it_should_and_only_then():
    cases = ROOT / "tests/monitoring/alerts_test.yaml"
    subprocess.run(["promtool", "test", "rules", cases], check=True)
    assert set(re.findall(r"alert: (\w+)", (SHIPPED / "alerts.yaml").read_text())) == set(
        re.findall(r"alertname: (\w+)", cases.read_text())
    )


def test_every_panel_has_an_answer_and_every_metric_that_is_named_exists(tmp_path):
    node, address = FakeNode(tmp_path), free_address()
    node.driver({"0.utilization": 0, "1.utilization": 90})
    node.kernel(XID_79)
    server = replica(tmp_path, {}, interval="100ms")
    jobs = [
        {"job_name": "inquest-agent", "static_configs": [{"targets": [address], "labels": {"node": "gpu01"}}]},
        {
            "job_name": "inquest-server",
            "static_configs": [{"targets": [server.address]}],
            "authorization": {"credentials": READER},
        },
    ]
    config = {
        "global": {"scrape_interval": "500ms"},
        "scrape_configs": jobs,
        "rule_files": [str(SHIPPED / "alerts.yaml")],
    }
    holder = Recorded(tmp_path, **node.variables, **server.client(RECORDER), CUDA_VISIBLE_DEVICES="0,1")
    with (
        server,
        Daemon(tmp_path, "agent", ["agent", "--listen", address], node.variables),
        engine(Prometheus, config=config) as prometheus,
    ):
        record(server, tmp_path)
        with holder.start(
            "--name=half",
            "--interval=200ms",
            "--",
            "cat",
            stdin=subprocess.PIPE,
            env={"INQUEST_STATE_DIR": str(tmp_path / "own")},
        ):
            (idle,) = wait_for(lambda: server.call("/api/v1/fleet")[1]["idle"]["runs"])
            assert (idle["label"], idle["idle_gpus"], idle["measured_gpus"]) == ("half", 1, 2)
            for board in SHIPPED.glob("grafana-*.json"):
                for panel in json.loads(board.read_text())["panels"]:
                    query = re.sub(r"\$(node|job)", ".*", panel["targets"][0]["expr"]).replace("$__rate_interval", "1m")
                    assert wait_for(lambda query=query: prometheus.query(query))
            named = set(re.findall(r"inquest_\w+", "".join(path.read_text() for path in SHIPPED.iterdir())))
            assert [name for name in named if not prometheus.query(f"last_over_time({name}[5m])")] == []
        wait_for(
            lambda: (
                metric(server, "idle_gpus") is None and server.call("/api/v1/fleet")[1]["idle"]["gpu_hours"] is not None
            )
        )
        for exposed in (server.call("/metrics")[1], DIRECT.open(f"http://{address}/metrics").read()):
            subprocess.run(["promtool", "check", "metrics"], input=exposed, check=True)


def test_a_run_links_to_the_sites_dashboards_for_its_nodes_and_time(tmp_path):
    links = [{"name": "GPUs", "url": "https://grafana.example/d/x?var-node={node}&from={from}&to={to}&all={nodes}"}]
    with replica(tmp_path, {}, links=links) as server:
        for node in ("n1", "n2"):
            Recorded(tmp_path / node, **server.client(RECORDER), INQUEST_RUN_ID="both").shell("true", "--node", node)
        (link,) = server.call("/api/v1/runs/both/details")[1]["links"]
    start, end = re.fullmatch(r".*x\?var-node=n1&var-node=n2&from=(\d+)&to=(\d+)&all=n1%7Cn2", link["url"]).groups()
    assert 600_000 <= int(end) - int(start) < 660_000
