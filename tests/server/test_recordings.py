"""Recordings on the server: sent to it, found beside it, or made up for the demo."""

import base64
import json
import re
import sqlite3
import subprocess
import urllib.parse
import urllib.request

import pytest
from fake_node import wait_for
from program import ROOT, diagnose, run
from recorded import Recorded
from served import READER, Daemon, Server, free_address, scraping_prometheus

ANN, BOB, NODE = "the-token-of-ann-here", "the-token-of-bob-here", "the-token-of-a-node"
TOKENS = [
    {"token": READER},
    {"token": ANN, "scope": "record", "user": "ann"},
    {"token": BOB, "scope": "record", "user": "bob"},
    {"token": NODE, "scope": "report", "node": "gpu-1"},
]
FAILING = (
    "for n in $(seq 30); do echo \"[rank$((n % 2))]: step $n loss 2.5\"; sleep 0.03; done; echo 'KeyError: 7'; exit 1"
)


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path, tokens=TOKENS) as running:
        yield running


def get(server, path, token=READER, **query):
    status, body = server.call(f"/api/v1/{path}?{urllib.parse.urlencode(query)}", token)
    assert status == 200, body
    return body


def start_of_part(**fields):
    start = {"schema": "inquest.part/v1", "kind": "start", "time": "2026-03-14T03:00:00Z", "writer": "wrapper"}
    return json.dumps(start | {"run": "shared", "node": "gpu-1"} | fields).encode() + b"\n"


def put(server, part, token, body, file="events.jsonl", offset=0):
    return server.call(f"/api/v1/parts/{part}/{file}?offset={offset}", token, "PUT", body)


def test_a_sent_run_is_its_senders_and_has_every_view(server, tmp_path):
    recorded = Recorded(tmp_path, **server.client(ANN))
    done = recorded.shell(FAILING, "--project", "llm", "--name", "Sent", "--node", "gpu-1")
    name = re.search(r"recorded as run/(\S+)", done.stderr.decode())[1]
    row = server.judged(name, cause="exception")
    assert (row["user"], row["label"], row["project"], row["last_step"]) == ("ann", "Sent", "llm", 30)
    for query in ({"q": "sENT"}, {"q": "keyerror"}, {"cause": "application"}, {"node": "gpu-1"}, {"project": "llm"}):
        assert (len(server.runs(ANN, **query)), server.runs(BOB, **query)) == (1, [])
    assert server.runs(node="gpu-2") == server.runs(q="%") == server.runs(until="2020-01-01T00:00:00Z") == []
    for view in ("details", "series", "logs", "report", "bundle"):
        assert [server.call(f"/api/v1/runs/{name}/{view}", token)[0] for token in (ANN, BOB, NODE)] == [200, 404, 403]
    assert [server.call("/api/v1/nodes/gpu-1", token)[0] for token in (ANN, BOB)] == [200, 404]
    assert server.call(f"/api/v1/comparison?a={name}&b={name}", BOB)[0] == 404

    cited = get(server, f"runs/{name}/report")["findings"][0]
    (line,) = get(server, f"runs/{name}/logs", source=cited["source"], line=cited["line"], limit=1)["lines"]
    assert line["text"] == "KeyError: 7"
    charts = {chart["metric"]: chart for chart in get(server, f"runs/{name}/series")["charts"]}
    assert [member["label"] for member in charts["loss"]["members"]] == ["rank 0", "rank 1"]
    assert diagnose(f"run/{name}", env=server.client(ANN))["verdict"]["title"] == "KeyError"


def test_logs_are_paged_searched_and_filtered_across_segments(tmp_path):
    with Server(tmp_path) as server:
        recorded = Recorded(tmp_path, INQUEST_STATE_DIR=str(server.state))
        script = "seq 200000 | sed 's/.*\\(.\\)/[rank\\1]: Line &/'; sleep 1; printf '\\033[1m10%%\\r\\033[1mdone\\033[0m\\n'"
        recorded.shell(script, env={"INQUEST_RUN_ID": "long"})
        server.judged("long", cause="healthy")

        def lines(**query):
            return [(line["line"], line["text"]) for line in get(server, "runs/long/logs", **query)["lines"]]

        assert len(list(server.state.glob("runs/long/*/output-*.log"))) > 1
        assert lines(limit=2) == [(200_000, "[rank0]: Line 200000"), (200_001, "done")]
        assert lines(line=150_000, limit=1) == [(150_000, "[rank0]: Line 150000")]
        assert [number for number, _ in lines(q="lINE 19999", rank=7)] == [199_997]
        assert lines(q="Line.1") == lines(node="elsewhere") == []
        found, after = [], "0:0"
        while after:
            page = get(server, "runs/long/logs", q="0000", rank=0, limit=7, after=after)
            found, after = found + [line["line"] for line in page["lines"]], page["next"]
        assert found == [number for number in range(10, 200_001, 10) if "0000" in str(number)]
        series = get(server, "runs/long/series")
        assert (
            get(server, "runs/long/logs", time=series["from"] + series["step"] * series["points"] - 0.6)["focus"]
            == 200_001
        )
        for query in ("limit=0", "time=nan", "after=x&q=a", "rank=-1", "colour=red"):
            assert server.call(f"/api/v1/runs/long/logs?{query}")[0] == 400


def test_a_run_goes_on_through_the_servers_absence_and_then_arrives_whole(server, tmp_path):
    recorded = Recorded(tmp_path, **server.client(ANN), INQUEST_RUN_ID="through")
    wrapper = recorded.start(
        "sh", "-c", "echo before; read go; echo during; read go; echo after", stdin=subprocess.PIPE
    )
    wait_for(lambda: server.runs(state="running"))
    server.kill()
    wrapper.stdin.write(b"\n")
    wrapper.stdin.flush()
    next(line for line in wrapper.stdout if line == b"during\n")
    server.start()
    wrapper.communicate(b"\n", timeout=60)
    wait_for(lambda: server.runs(state="succeeded"))
    assert [line["text"] for line in get(server, "runs/through/logs")["lines"]] == ["before", "during", "after"]

    server.kill()
    done = recorded.shell("exit 3", env={"INQUEST_RUN_ID": "alone"})
    assert done.returncode == 3 and b"the recording is kept here" in done.stderr
    assert recorded.report("alone")["run"]["state"] == "failed"


def test_nodes_with_disks_of_their_own_make_one_run(server, tmp_path):
    wrappers = [
        Recorded(tmp_path / str(node), **server.client(ANN)).start(
            "--node",
            f"gpu-{node}",
            "sh",
            "-c",
            "read go",
            "--nnodes=2",
            "--rdzv_endpoint",
            "gpu-0:29400",
            f"--node_rank={node}",
            stdin=subprocess.PIPE,
        )
        for node in range(2)
    ]
    wait_for(lambda: [row["node_count"] for row in server.runs()] == [2])
    for wrapper in wrappers:
        wrapper.communicate(b"\n", timeout=60)
    assert len(wait_for(lambda: server.runs(state="succeeded"))) == 1


def test_a_part_is_appended_to_once_and_by_its_sender_alone(server):
    first = start_of_part(user="bob")
    assert put(server, "part-1", READER, first)[0] == put(server, "part-1", NODE, first)[0] == 403
    assert put(server, "part-1", ANN, start_of_part(writer="agent"))[0] == 403
    assert put(server, "part-1", ANN, b"x", "series.data")[0] == 404
    assert put(server, "part-1", ANN, b"not json\n")[0] == 400
    assert put(server, "part-1", ANN, first)[1] == {
        "schema": "inquest.part_receipt/v1",
        "run": "shared",
        "size": len(first),
    }
    assert [row["user"] for row in server.runs()] == ["ann"]
    assert put(server, "part-1", BOB, b"x", "series.data")[0] == 403
    assert put(server, "part-2", BOB, start_of_part())[1]["run"] != "shared"

    sizes = [
        put(server, "part-1", ANN, body, "evidence-a", offset)[1]["size"]
        for body, offset in ((b"abc", 0), (b"abc", 0), (b"cde", 2), (b"z", 9))
    ]
    assert sizes == [3, 3, 5, 5] and (server.state / "server/parts/part-1/evidence-a").read_bytes() == b"abcde"
    for part, file in (("part-1", "..%2Fevents.jsonl"), ("part-1", "records.db"), ("..%2Fpart-1", "events.jsonl")):
        assert put(server, part, ANN, first, file)[0] == 400


def test_with_no_set_up_it_shows_the_users_runs_to_the_holder_of_its_url(tmp_path):
    recorded = Recorded(tmp_path)
    recorded.shell("true", "--name", "mine")
    with Daemon(tmp_path, "server", ["serve", "--listen", free_address()], recorded.variables) as server:
        said = wait_for(lambda: "ssh -L" in (text := server.log.read_text()) and text)
        url, port = re.search(r"serving at (http://127.0.0.1:(\d+)/\?token=\w+)", said).groups()
        assert f"ssh -L {port}:127.0.0.1:{port} " in said
        browser = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor())
        with pytest.raises(urllib.error.HTTPError, match="401"):
            browser.open(url.split("?")[0])
        assert "default-src 'none'" in browser.open(url).headers["Content-Security-Policy"]
        listing = url.split("?")[0] + "api/v1/runs"
        wait_for(lambda: [row["label"] for row in json.load(browser.open(listing))["runs"]] == ["mine"])
        with pytest.raises(urllib.error.HTTPError, match="401"):
            browser.open(
                urllib.request.Request(listing.replace("runs", "parts/part-1/events.jsonl"), b"", method="PUT")
            )
        subprocess.run(["rm", "-r", *(recorded.state / "runs").iterdir()], check=True)
        wait_for(lambda: not json.load(browser.open(listing))["runs"])


def test_its_own_recordings_move_with_its_folder(tmp_path):
    (before := tmp_path / "before").mkdir()
    with Server(before) as server:
        Recorded(tmp_path, INQUEST_STATE_DIR=str(server.state), INQUEST_RUN_ID="kept").shell("echo step 1 loss 2")
        record = server.judged("kept")
    with Server(before.rename(tmp_path / "after")) as server:
        Recorded(tmp_path, INQUEST_STATE_DIR=str(server.state), INQUEST_RUN_ID="later").shell("true")
        server.judged("later")
        assert "step 1 loss 2" in str(server.call(f"/api/v1/runs/{record['id']}/logs")[1])


def test_a_store_of_the_first_version_opens(tmp_path):
    server = Server(tmp_path)
    (server.state / "server").mkdir(0o700, parents=True)
    with sqlite3.connect(server.state / "server/records.db") as records:
        records.executescript((ROOT / "tests/server/store_v1.sql").read_text())
    with server:
        rows = server.runs(node="gpu-9", cause="hardware", q="off the bus")
        assert [(row["label"], row["node_count"]) for row in rows] == [("7", 1)]


def test_the_demos_stories_come_out_of_the_real_diagnosis(tmp_path):
    with Server(tmp_path, "--demo", TMPDIR=str(tmp_path)) as server:
        assert get(server, "site", None)["demo"]
        told = {}
        for row in server.runs(None):
            report = get(server, f"runs/{row['id']}/report")
            told[row["label"]] = [report["verdict"]["cause"], *(slow["cause"] for slow in report["slowdowns"])]
        assert told == {
            "next-in-line": ["queued"],
            "baseline": ["healthy"],
            "tpu-pretrain": ["healthy"],
            "slow-checkpoints": ["healthy", "checkpoint"],
            "input-stall": ["healthy", "data_loading"],
            "hot-gpu": ["healthy", "throttled_gpu"],
            "long-context": ["gpu_oom"],
            "long-context-retry": ["healthy"],
            "leaky-loader": ["host_oom"],
            "lost-gpu": ["gpu_lost"],
        }
        charts = {chart["metric"]: chart for chart in get(server, "runs/sample-hot-gpu/series")["charts"]}
        heat = charts["gpu_temperature"]
        hot = heat["members"][heat["outlier"]]
        assert hot["label"] == "gpu-003 GPU 5" and charts["gpu_memory"]["outlier"] is None
        assert len(base64.b64decode(heat["heat"]["cells"])) == 32 * heat["heat"]["columns"]
        assert all(chart["outlier"] is None for chart in get(server, "runs/sample-baseline/series")["charts"])

        lost = server.runs(cause="gpu_lost")[0]["verdict"]["device"]["uuid"]
        device = get(server, f"devices/{lost}")
        assert (device["node"], [entry["status"] for entry in device["history"]]) == ("gpu-005", ["fault"])
        assert (
            len(get(server, "nodes/gpu-005")["devices"])
            == get(server, "runs/sample-input-stall/details")["run"]["device_count"]
            == 8
        )
        assert get(server, "comparison", a="sample-baseline", b="sample-hot-gpu")["faster"] == "a"
        assert b"lost-gpu" in run("runs", "--device", lost, env=server.client()).stdout
        assert put(server, "part-1", None, start_of_part())[0] == 403
    assert not list(tmp_path.glob("inquest-demo-*"))


def test_history_and_a_sites_series_come_from_prometheus_for_nodes_that_are_vouched_for(tmp_path):
    busy = [20]

    def scrape(_):
        lines = []
        for node in ("gpu-1", "gpu-2"):
            labels = f'{{gpu="0",UUID="GPU-of-{node}",Hostname="{node}"}}'
            lines += [f"DCGM_FI_DEV_FB_USED{labels} 1024", f"DCGM_FI_DEV_GPU_UTIL{labels} {busy[0]}"]
            lines.append(f'nfs_latency{{node="{node}"}} 0.25')
        return 200, "\n".join([*lines, ""]).encode(), {"Content-Type": "text/plain; version=0.0.4"}

    series = [
        {"name": "storage", "query": 'max by (node) (nfs_latency{node=~"{nodes}"})', "unit": "seconds"},
        {"name": "broken", "query": "sum("},
    ]
    with scraping_prometheus(tmp_path, scrape) as prometheus:
        settings = {"prometheus": {"url": prometheus.url, "series": series}}
        with Server(tmp_path, tokens=TOKENS, settings=settings) as server:
            prometheus.wait_for("nfs_latency")
            recorders = {
                "own": Recorded(tmp_path, INQUEST_STATE_DIR=str(server.state)),
                "sent": Recorded(tmp_path, **server.client(ANN)),
            }
            wrappers = [
                recorded.start(
                    "--node",
                    "gpu-1",
                    "sh",
                    "-c",
                    "read go; sleep 2",
                    env={"INQUEST_RUN_ID": name},
                    stdin=subprocess.PIPE,
                )
                for name, recorded in recorders.items()
            ]
            wait_for(lambda: len(server.runs()) == 2)
            for value in (99, 20):
                busy[0] = value
                prometheus.wait_for(f"DCGM_FI_DEV_GPU_UTIL=={value}")
            for wrapper in wrappers:
                wrapper.communicate(b"\n", timeout=60)
            own, sent = (get(server, f"runs/{name}/series", points=2) for name in recorders)
    charts = {chart["title"]: chart for chart in own["charts"]}
    used = charts["GPU utilisation"]
    assert [member["device"] for member in used["members"]] == ["GPU-of-gpu-1"]
    assert max(filter(None, used["max"])) == 99 > max(filter(None, used["mean"]))
    assert (charts["storage"]["unit"], set(charts["storage"]["mean"]) - {None}) == ("seconds", {0.25})
    absent = {entry["title"]: entry["why"] for entry in own["absent"]}
    assert "parse error" in absent["broken"] and "does not export" in absent["GPU power"]
    assert not {chart["group"] for chart in sent["charts"]} & {"gpu", "site"}
