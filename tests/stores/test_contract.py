"""The same behaviour on every back end."""

import json
import subprocess
from pathlib import Path

import pytest
from fake_node import wait_for
from program import BINARY, ENVIRONMENT, diagnose, refusal
from replicas import NODE, metric, node_report, record, replica, sharing, views_of
from served import stand_in


@pytest.mark.parametrize("stores", ["postgres", "s3", "postgres s3"], indirect=True)
def test_the_stores_contract(stores, tmp_path):
    (tmp_path / "config.yaml").write_text(json.dumps(stores))
    command = [Path(BINARY).with_name("unit_tests"), "--gtest_filter=StoreContract.*", "--gtest_brief=1"]
    env = ENVIRONMENT | {"INQUEST_CONFIG": str(tmp_path / "config.yaml")}
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0 and "[  PASSED  ] 0" not in done.stdout, done.stdout + done.stderr


@pytest.mark.parametrize("stores", ["", "postgres", "s3", "postgres s3 series"], indirect=True)
def test_a_run_is_sent_judged_read_kept_across_a_restart_and_removed(stores, tmp_path):
    with replica(tmp_path, stores, settle="1s") as server:
        run = record(server, tmp_path)
        server.judged(run, cause="exception", final=True)
        views = views_of(server, run)
        (loss,) = (chart for chart in views["series"]["charts"] if chart["metric"] == "loss")
        assert (max(filter(None, loss["max"])), min(filter(None, loss["min"]))) == (39, 20)
        assert views["logs"]["lines"][-1]["text"] == "KeyError: 7"
        assert diagnose(f"run/{run}", env=server.client())["verdict"]["title"] == "KeyError"
        assert server.call("/api/v1/nodes/n1/reports/1", NODE, "PUT", node_report())[0] == 200
        wait_for(lambda: metric(server, "staged_bytes") == 0)
        server.kill()
        assert views_of(server.start(), run) == views
        fleet = server.call("/api/v1/fleet")[1]
        assert [row["name"] for row in fleet["lost"]["by_cause"]] == ["exception"]
        assert {node["node"]: node["health"] for node in fleet["nodes"]}["n1"] == "healthy"
    with replica(tmp_path, stores, keep="1s") as server:
        wait_for(lambda: not server.runs())
        assert server.call("/api/v1/suspects")[1]["failures"] == 1
        assert not [path for path in server.state.glob("server/*/*") if path.parent.name != "reports"]


def with_rounded_means(value):
    """The two stores add in different orders, which can move a mean's last digit."""
    if isinstance(value, list):
        return [with_rounded_means(item) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        key: pytest.approx(item, rel=2e-5) if key == "mean" else with_rounded_means(item) for key, item in value.items()
    }


def test_series_leave_the_servers_own_store_only_when_prometheus_has_them_all(series, tmp_path):
    with replica(tmp_path, {}, settle="1s") as server:
        run = record(
            server, tmp_path, "for n in $(seq 300); do echo step $n loss $((n * n % 97)); sleep 0.004; done; exit 1"
        )
        server.judged(run, final=True)
        asked = [f"/api/v1/runs/{run}/series?points={points}" for points in (1, 5, 500)]
        own = [server.call(path)[1] for path in asked]
    (data,) = server.state.glob("server/parts/*/series.data")
    series.kill()
    with replica(tmp_path, sharing(series=series)) as server:
        wait_for(lambda: metric(server, 'part_up{part="remote write"}') == 0)
        assert data.exists()
        series.start()
        wait_for(lambda: not data.exists())
        assert [server.call(path)[1] for path in asked] == with_rounded_means(own)
        assert series.query(f'max_over_time(inquest_run_value{{run="{run}", metric="step"}}[1h]) > 290')
        series.kill()
        assert "series.url" in str(server.call(asked[0])[1]["absent"])
        series.start()


@pytest.mark.parametrize("answer", [(400, b"out of bounds"), (413, b"too large")])
def test_samples_that_are_refused_stay_where_they_are(tmp_path, answer):
    with stand_in(lambda _: answer) as store:
        settings = {"series": {"url": store.url, "write_url": store.url + "/push", "keep_own": "1s", "tenant": "ml"}}
        with replica(tmp_path, settings) as server:
            run = record(server, tmp_path)
            wait_for(lambda: "refused samples of 1 part" in server.log.read_text())
            assert "loss" in [chart["metric"] for chart in views_of(server, run)["series"]["charts"]]
        assert [(call.route, call.headers["X-Scope-OrgID"]) for call in store.calls] == [("/push", "ml")]


def test_settings_that_would_hide_records_or_files_are_refused(postgres, s3, tmp_path):
    def refused(folder, settings):
        server = replica(tmp_path / folder, settings)
        return refusal(*server.command[1:], env=server.variables)

    in_postgres, in_s3 = sharing(postgres), sharing(s3=s3)
    with replica(tmp_path / "a", in_postgres), replica(tmp_path / "b", in_s3):
        assert "several replicas need s3.url" in refused("c", in_postgres)
    assert "inquest store move" in refused("a", in_postgres | in_s3)
    assert "set s3.url" in refused("b", {})
    postgres.sql(f"INSERT INTO {in_postgres['postgres']['schema']}.versions VALUES (99)")
    assert "upgrade inquest" in refused("a", in_postgres)
    message = refused("a", {"postgres": {"url": "postgres://me:hunter2@[::1/db"}})
    assert "postgres.url" in message and "hunter2" not in message
    assert "series.url" in refused("a", {"series": {"write_url": "http://127.0.0.1:1"}})


def test_s3_takes_credentials_from_a_command_and_names_what_is_wrong(s3, tmp_path):
    bucket = sharing(s3=s3)["s3"]
    keys = json.dumps({"AccessKeyId": bucket["access_key"], "SecretAccessKey": bucket["secret_key"]})
    by_command = {key: bucket[key] for key in ("url", "bucket", "prefix")} | {"credentials_command": ["echo", keys]}
    with replica(tmp_path, {"s3": by_command}) as server:
        assert server.call("/api/v1/nodes/n1/reports/1", NODE, "PUT", node_report())[0] == 200
    with replica(tmp_path, {"s3": bucket | {"secret_key": "wrong"}}) as server:
        assert server.call("/api/v1/nodes/n1/reports/2", NODE, "PUT", node_report())[0] == 503
        assert "403 SignatureDoesNotMatch" in server.log.read_text()
