"""`inquest suspects` and `inquest report`, on simulated fleets and on recorded runs. bench/suspects.py has the rates."""

import gzip
import json
import re
import subprocess
import sys

import pytest
from fake_node import wait_for
from program import ROOT, diagnose, refusal, run
from recorded import Recorded
from replicas import RECORDER, record, replica
from served import check_answer

CUDA_ERROR = "echo 'RuntimeError: CUDA error: unspecified launch failure'; exit 1"


def simulated(folder, *flags):
    command = [sys.executable, ROOT / "tests/tools/simulate_fleet.py", "--truth", folder / "truth.json", *flags]
    return subprocess.check_output(command), json.loads((folder / "truth.json").read_text())


def answer(command, *flags, **options):
    done = run(command, "--format=json", *flags, **options)
    assert (done.returncode, done.stderr) == (0, b"")
    return check_answer(
        "GET", f"/api/v1/{'fleet' if command == 'report' else command}", 200, "application/json", done.stdout
    )


def lines_of(*attempts):
    usual = {
        "recipe": "r",
        "nodes": ["n1"],
        "start": "2026-03-14T00:00:00Z",
        "end": "2026-03-14T12:00:00Z",
        "outcome": "failed",
    }
    return "".join(json.dumps({"run": f"run-{n}"} | usual | one) + "\n" for n, one in enumerate(attempts)).encode()


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    return simulated(tmp_path_factory.mktemp("fleet"), "--nodes=256", "--lemons=5", "--symptoms", "--seed=3")


def test_the_worst_lemons_are_named_with_counts_that_match_the_file(fleet):
    lines, truth = fleet
    suspects = answer("suspects", "--attempts", "-", stdin=lines)["suspects"]
    worst = {lemon["node"] for lemon in truth["lemons"] if lemon["failures_caused"] >= 15}
    assert worst and worst <= {suspect["node"] for suspect in suspects} <= {lemon["node"] for lemon in truth["lemons"]}
    node, counts = suspects[0]["node"], suspects[0]["counts"]
    row = counts["by_recipe"]["rows"][0]
    of_recipe = [one for one in map(json.loads, lines.splitlines()) if one["recipe"] == row["name"]]
    for side, is_there in (("with", True), ("without", False)):
        outcomes = [one["outcome"] for one in of_recipe if (node in one["nodes"]) == is_there]
        assert (row[side]["attempts"], row[side]["failures"]) == (len(outcomes), outcomes.count("failed"))
    assert answer("suspects", "--attempts", "-", "--node", node, stdin=lines)["counts"] == counts
    assert f"SUSPECT  {node} adds about" in run("suspects", "--attempts", "-", stdin=lines).stdout.decode()


def test_a_file_as_people_save_it_gives_the_same_answer(fleet):
    lines = b"".join(fleet[0].splitlines(keepends=True)[:4000])
    clean = answer("suspects", "--attempts", "-", stdin=lines)
    backwards = b"".join(reversed(lines.splitlines(keepends=True)))
    for form in (
        gzip.compress(lines),
        lines.decode().replace("\n", "\r\n\r\n").encode("utf-16"),
        backwards,
        lines * 2,
        lines.rstrip(),
        lines.replace(b"}", b', "team": NaN, "gpus": NaN}'),
    ):
        assert answer("suspects", "--attempts", "-", stdin=form) == clean


def test_a_bad_driver_is_blamed_and_no_node(tmp_path):
    lines, truth = simulated(tmp_path, "--lemons=0", "--bad-driver", "--symptoms")
    found = answer("suspects", "--attempts", "-", stdin=lines)
    assert ([driver["driver"] for driver in found["drivers"]], found["suspects"]) == ([truth["bad_driver"]], [])


def test_outcomes_alone_on_a_small_fleet_give_only_leads(tmp_path):
    found = answer("suspects", "--attempts", "-", stdin=simulated(tmp_path, "--nodes=64", "--lemons=4")[0])
    assert found["leads"] and not found["suspects"] and "only leads" in found["notes"][0]


def test_one_gpu_of_a_node_is_told_from_the_others():
    attempts = [
        {
            "recipe": f"r{n % 7}",
            "nodes": [node := f"n{n % 20}"],
            "devices": [{"node": node, "uuid": (uuid := f"GPU-{n % 80}")}],
            **({"symptom": "device", "suspect_node": node} if uuid == "GPU-5" and n % 3 else {"outcome": "succeeded"}),
        }
        for n in range(2400)
    ]
    assert [one["device"] for one in answer("suspects", "--attempts", "-", stdin=lines_of(*attempts))["devices"]] == [
        "GPU-5"
    ]


def test_bad_input_is_named():
    for lines, why in (
        (lines_of({}) + b"[1]", "line 2: expected one JSON object"),
        (lines_of({})[:-9], "line 1: it is not JSON"),
        (lines_of({"outcome": "crashed"}), "line 1: outcome must be one of"),
        (lines_of({"end": "2020-01-01T00:00:00Z"}), "no earlier than start"),
        (lines_of({"nodes": "n1"}), "nodes must be a list"),
        (bytes(range(256)) * 9, "binary data"),
    ):
        assert why in refusal("suspects", "--attempts", "-", stdin=lines)
    assert "has the driver '1'" in refusal("suspects", "--attempts", "-", "--driver", "1", stdin=lines_of({}))
    assert (
        answer("suspects", "--attempts", "-")["attempts"]
        == answer("report", "--attempts", "-")["totals"]["attempts"]
        == 0
    )


def test_the_report_adds_up_lost_and_idle_hours():
    lines = lines_of(
        {"run": "a", "gpus": 8, "team": "llm", "cause": "gpu_lost", "symptom": "device", "unsaved_share": 0.25},
        {
            "run": "a",
            "gpus": 8,
            "team": "llm",
            "outcome": "succeeded",
            "idle_share": 0.5,
            "start": "2026-03-14T12:10:00Z",
            "end": "2026-03-14T13:10:00Z",
        },
        {"gpus": 1, "team": "vision", "cause": "exception", "symptom": "application"},
    )
    report = answer("report", "--attempts", "-", stdin=lines)
    lost = {
        by: [(row["name"], row["gpu_hours"]) for row in report["lost"][f"by_{by}"]] for by in ("cause", "team", "node")
    }
    assert lost == {
        "cause": [("gpu_lost", 24), ("exception", 12)],
        "team": [("llm", 24), ("vision", 12)],
        "node": [("n1", 24)],
    }
    assert report["totals"]["failures_per_1000_node_days"] == pytest.approx(2000 / (13 / 24), abs=0.01)
    assert (report["idle"]["gpu_hours"], report["time_to_restart"]["median_seconds"]) == (4, 600)
    assert re.search(r"GPU hours +36 lost of 116", run("report", "--attempts", "-", stdin=lines).stdout.decode())


def advisories_of(report):
    return " ".join(note["text"] for note in report["advisories"])


def test_diagnose_cites_this_machines_earlier_runs_and_stays_unconfirmed(tmp_path):
    recorded = Recorded(tmp_path)
    for node in range(5):
        recorded.shell("echo 'KeyError: 7'; exit 1", "--node", f"n{node}")
    assert "fails the same way on four other nodes, so suspect the code" in advisories_of(recorded.report())
    for recipe in range(3):
        recorded.shell(f": {recipe}; {CUDA_ERROR}", "--node", "n1")
    report = recorded.report("last", "--bundle", tmp_path / "b.tar.gz")
    assert "third recipe to fail on this node this week" in advisories_of(report)
    assert (report["verdict"]["cause"], report["verdict"]["confidence"] == "confirmed") == ("device_error", False)
    assert diagnose(tmp_path / "b.tar.gz")["advisories"] == report["advisories"]
    assert answer("suspects", "--source=local", "--node=n1", env=recorded.variables)["counts"]["failures"] == 4


def test_the_server_counts_only_runs_that_it_can_vouch_for_and_shows_them_only_to_operators(tmp_path):
    server = replica(tmp_path, {}, tokens=[{"token": RECORDER, "scope": "record", "user": "eve"}])
    with server:
        record_as_eve = Recorded(tmp_path, **server.client(RECORDER))
        record_as_eve.shell(f": forged; {CUDA_ERROR}", "--node", "n1")
        wait_for(lambda: [one for one in server.runs(RECORDER) if one["end"]])
        assert [server.call(f"/api/v1/{path}", RECORDER)[0] for path in ("suspects", "fleet")] == [403, 403]
    with replica(tmp_path, {}) as server:
        last = [record(server, tmp_path, f": {recipe}; {CUDA_ERROR}", "--node", "n1") for recipe in range(3)][-1]
        assert "third recipe to fail on this node" in advisories_of(diagnose(f"run/{last}", env=server.client()))
        assert answer("suspects", "--node=n1", env=server.client())["counts"]["failures"] == 3
        assert answer("report", "--since=1h", env=server.client())["totals"]["device_failures"] == 3
        assert not server.call("/api/v1/incidents")[1]["incidents"]
