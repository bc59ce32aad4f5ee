"""`--prometheus` and `--loki` against stand-ins with the limits, warnings and labels of the real ones."""

import datetime
import urllib.parse

import pytest
from fake_polyaxon import fake_polyaxon
from kube_cluster import LAUNCH_FAILURE
from program import diagnose, gaps_of
from recorded import Recorded, artifacts_of
from served import stand_in
from stand_in_api import FAILED_AT, Api, ask


def artifacts_and_report(folder, api, flag, answer):
    with stand_in(answer) as service:
        report = ask(folder, api, diagnose, flag, service.url, "--bundle", folder / "bundle")
    return artifacts_of(folder / "bundle"), report


@pytest.mark.parametrize(("most", "count"), [(5000, 20_100), (1000, 2500)])
def test_loki_is_read_to_its_own_limit_and_lines_of_one_moment_survive_a_pages_end(tmp_path, most, count):
    start = int(datetime.datetime.fromisoformat(FAILED_AT).timestamp() - 5) * 10**9
    lines = [[str(start + number // 7 * 1000), f"line {number}"] for number in range(count)]

    def answer(call):
        limit, end = int(call.query["limit"]), int(call.query["end"])
        if limit > most:
            refusal = f"max entries limit per query exceeded, limit > max_entries_limit_per_query ({limit} > {most})\n"
            return 400, refusal.encode()
        found = [line for line in reversed(lines) if int(line[0]) < end and "pod=" in call.query["query"]]
        return 200, {"data": {"result": [{"values": found[:limit]}]}}

    api = Api(35)
    api.obstacles = [("/log", (404, {}))]
    log = artifacts_and_report(tmp_path, api, "--loki", answer)[0]["pods/train/trainer.log"]
    assert [line.split(" ", 1)[1] for line in log.splitlines()] == [text for _, text in lines[-20_000:]]


def test_a_partial_answer_of_prometheus_is_a_gap(tmp_path):
    def answer(_):
        return 200, {"data": {"result": []}, "warnings": ["No StoreAPIs matched for this query"]}

    _, report = artifacts_and_report(tmp_path, Api(35), "--prometheus", answer)
    assert gaps_of(report)["Some of the GPUs' series"] == "Prometheus warns: No StoreAPIs matched for this query"


@pytest.mark.parametrize("label", ["Hostname", "hostname"])
def test_gpus_are_found_by_either_name_of_the_exporters_label_for_the_node(tmp_path, label):
    def answer(call):
        form = dict(urllib.parse.parse_qsl(call.rfile.read(int(call.headers["Content-Length"])).decode()))
        at = datetime.datetime.fromisoformat(form.get("start") or form["time"]).timestamp()
        series = {"metric": {"__name__": "DCGM_FI_DEV_FB_USED", "UUID": "GPU-1", label: "gpu-a1"}}
        return 200, {"data": {"result": [series | {"values": [[at, "1024"]]}] if f"{label}=~" in form["query"] else []}}

    with stand_in(answer) as prometheus, fake_polyaxon() as polyaxon:
        failed = polyaxon.add().train(range(3), LAUNCH_FAILURE)
        failed.resources = {}
        diagnose(failed.target, "--prometheus", prometheus.url, "--bundle", tmp_path / "bundle", env=polyaxon.variables)
        recorded = Recorded(tmp_path, INQUEST_PROMETHEUS_URL=prometheus.url)
        recorded.shell("exit 1", "--node", "gpu-a1")
        assert [(series["node"], series["device"]) for series in recorded.series("gpu_memory")] == [("gpu-a1", "GPU-1")]
    assert artifacts_of(tmp_path / "bundle")["prometheus.json"]["data"]["result"]
