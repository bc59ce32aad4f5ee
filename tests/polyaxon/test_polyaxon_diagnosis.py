"""`inquest diagnose polyaxon/...` and `--attach`, against the stand-in."""

import io
import json
import tarfile

import pytest
from fake_polyaxon import TOKEN, operation
from program import diagnose, gaps_of, refusal, run
from served import stand_in

ECC = "RuntimeError: CUDA error: uncorrectable ECC error encountered"
SECRET = "hf_" + "aB3dE6gH9" * 4


def files_in(bundle):
    with tarfile.open(fileobj=io.BytesIO(bundle)) as archive:
        return {entry.name: archive.extractfile(entry).read().decode() for entry in archive if entry.isfile()}


def test_a_failed_run_is_judged_and_its_bundle_gives_the_same_verdict(polyaxon, tmp_path):
    failed = polyaxon.add(inputs={"model_revision": "abc123"})
    failed.say("OSError: [Errno 28] No space left on device", container="polyaxon-sidecar")
    failed.train(range(98, 104), ECC)
    report = diagnose(failed.target, "--bundle", tmp_path / "case.tar.gz", env=polyaxon.variables)
    assert (report["verdict"]["cause"], report["verdict"]["node"]) == ("gpu_memory", "gpu-a1")
    assert report["verdict"]["confidence"] == "likely"
    expected = {"id": failed.uuid, "attempt": 0, "state": "failed", "last_step": 103, "user": "ada"}
    expected |= {"image": "trainer:3", "model_revision": "abc123", "start": "2026-03-14T03:00:30Z"}
    assert {key: report["run"][key] for key in expected} == expected
    assert [place["node"] for place in report["allocation"]] == ["gpu-a1"]
    assert gaps_of(report)["The run's pods, with their devices and nodes"] == "no cluster is configured"
    assert polyaxon.writes() == []

    again = diagnose(tmp_path / "case.tar.gz")
    assert (again["verdict"], again["run"]) == (report["verdict"], report["run"])
    files = {name.rsplit("/")[-1]: text for name, text in files_in((tmp_path / "case.tar.gz").read_bytes()).items()}
    (usage,) = (json.loads(text) for name, text in files.items() if name.endswith("usage.json"))
    assert {series["metric"]: (series["scope"], series["points"][0][2]) for series in usage["series"]} == {
        "host_cpu": ("host", 40),
        "host_memory_percent": ("host", 61.5),
        "gpu_utilization": ("device", 97),
        "gpu_memory": ("device", 7e10),
    }
    (document,) = (json.loads(text) for name, text in files.items() if name.endswith("polyaxon.json"))
    assert document["polyaxonfile"] == failed.spec


@pytest.mark.parametrize(
    ("statuses", "state", "cause"),
    [
        ([("running",), ("succeeded",)], "succeeded", "healthy"),
        ([("running",), ("stopping",), ("stopped",)], "cancelled", "cancelled"),
        ([("running",), ("failed",)], "failed", "no_evidence"),
        ([("upstream_failed",)], "failed", "no_evidence"),
        (
            [("unschedulable", "Unschedulable", "0/3 nodes are available: 3 Insufficient nvidia.com/gpu.")],
            "pending",
            "insufficient_gpu",
        ),
        (
            [("warning", "Unschedulable", "0/3 nodes are available: 3 Insufficient cpu."), ("running",), ("failed",)],
            "failed",
            "no_evidence",
        ),
    ],
)
def test_statuses_alone(polyaxon, statuses, state, cause):
    silent = polyaxon.add()
    for status in statuses:
        silent.become(*status)
    report = diagnose(silent.target, env=polyaxon.variables)
    assert (report["run"]["state"], report["verdict"]["cause"]) == (state, cause)


def test_a_resumed_run_has_an_attempt_for_each_start(polyaxon):
    resumed = polyaxon.add().train(range(98, 104), ECC).become("resuming").train([101, 102], node="gpu-b2")

    def judged(*flags):
        report = diagnose(resumed.target, *flags, env=polyaxon.variables | {"INQUEST_STALL_AFTER": "3650d"})
        return report["run"]["attempt"], report["verdict"]["cause"], [place["node"] for place in report["allocation"]]

    assert judged() == (0, "gpu_memory", ["gpu-a1"])
    assert judged("--attempt", 1) == (1, "healthy", ["gpu-b2"])
    resumed.train([103, 104], node="gpu-b2").become("succeeded")
    assert judged() == (1, "healthy", ["gpu-b2"])
    assert judged("--attempt", 0) == (0, "gpu_memory", ["gpu-a1"])
    assert "its latest is 1" in refusal("diagnose", resumed.target, "--attempt", 2, env=polyaxon.variables)


def test_only_the_last_of_polyaxons_own_tries_is_judged(polyaxon):
    retried = polyaxon.add().become("running").say(ECC, pod="first").say("KeyError: 'label'", pod="second")
    report = diagnose(retried.become("failed").target, env=polyaxon.variables)
    assert report["verdict"]["cause"] == "exception" and "The logs of 1 earlier pod" in gaps_of(report)


def test_what_cannot_be_read_is_a_gap_and_bad_input_names_its_cause(polyaxon):
    failed = polyaxon.add().train([1], ECC)
    polyaxon.refuses = {"logs": 500, "resources": 403}
    gaps = gaps_of(diagnose(failed.target, env=polyaxon.variables))
    assert "answered 500" in gaps["Polyaxon's logs"] and "answered 403" in gaps["Polyaxon's resource history"]
    for target, variables, message in [
        (failed.target, {"POLYAXON_HOST": ""}, "set polyaxon.url or POLYAXON_HOST"),
        (failed.target, {"POLYAXON_AUTH_TOKEN": "wrong"}, "wants a valid token"),
        (failed.target[:-32] + "0" * 32, {}, "no such run"),
        ("polyaxon/acme/vision", {}, "polyaxon/OWNER/PROJECT/UUID"),
        (f"polyaxon/../vision/{failed.uuid}", {}, "polyaxon/OWNER/PROJECT/UUID"),
    ]:
        assert message in refusal("diagnose", target, env=polyaxon.variables | variables)


def test_the_token_goes_only_to_its_own_host(polyaxon, tmp_path):
    with stand_in(lambda call: (404, {})) as other:
        failed = polyaxon.add().train([1], ECC)
        failed.record["settings"]["agent"] = {"url": other.url}
        (tmp_path / "token").write_text(TOKEN + "\n")
        own = {"INQUEST_POLYAXON_URL": polyaxon.url, "INQUEST_POLYAXON_TOKEN_FILE": str(tmp_path / "token")}
        assert run("diagnose", failed.target, "--attach", env=own).returncode == 0
        assert other.calls == []
        refusal("diagnose", failed.target, env=polyaxon.variables | {"INQUEST_POLYAXON_URL": other.url})
        assert [call.headers["Authorization"] for call in other.calls] == [None]


def test_attaching_adds_the_redacted_bundle_and_keeps_all_that_is_the_users(polyaxon, tmp_path):
    spec = operation()
    spec["component"]["run"]["container"]["env"] = [
        {"name": "DB_PASSWORD", "value": "hunter2-hunter2"},
        {"name": "MODEL_REVISION", "value": "abc123"},
    ]
    failed = polyaxon.add(spec, outputs={"loss": 2.3, "inquest_domain": "the user's own"})
    failed.train(range(98, 104), f"using token {SECRET}", ECC)

    def attach():
        done = run("diagnose", failed.target, "--attach", env=polyaxon.variables)
        assert (done.returncode, done.stderr.decode()) == (0, f"inquest: attached to {failed.target}\n")
        return failed.record["outputs"]

    path = "outputs/inquest/bundle-20260314T030020Z.tar.gz"
    expected = {"loss": 2.3, "inquest_domain": "the user's own", "inquest_cause": "gpu_memory"}
    expected |= {"inquest_confidence": "likely", "inquest_node": "gpu-a1", "inquest_model_revision": "abc123"}
    expected |= {"inquest_failure_time": "2026-03-14T03:01:50Z", "inquest_bundle": path}
    assert attach() == attach() == expected
    assert (failed.record["meta_info"]["mine"], failed.record["tags"]) == (1, ["mine"])
    assert set(failed.files) == {"outputs/model.pt", path}
    assert [entry["path"] for entry in failed.lineage.values()] == [path]
    text = "".join(files_in(failed.bundle()).values())
    assert ECC in text and SECRET not in text and "hunter2" not in text and TOKEN not in text
    (tmp_path / "case.tar.gz").write_bytes(failed.bundle())
    assert diagnose(tmp_path / "case.tar.gz")["verdict"]["cause"] == "gpu_memory"

    failed.record["outputs"]["inquest_node"] = "corrected by hand"
    failed.become("resuming").train([101], "KeyError: 'label'", node="gpu-b2")
    assert (attach()["inquest_cause"], attach()["inquest_node"]) == ("exception", "corrected by hand")
    assert len(failed.files) == 3


def test_attaching_refuses_secrets_and_files_and_still_reports_when_it_fails(polyaxon, tmp_path):
    failed = polyaxon.add().train([1], ECC)
    (tmp_path / "train.log").write_text(ECC)
    assert "--no-redact" in refusal("diagnose", failed.target, "--attach", "--no-redact", env=polyaxon.variables)
    assert "not for files" in refusal("diagnose", tmp_path / "train.log", "--attach", env=polyaxon.variables)
    assert polyaxon.calls == []
    polyaxon.refuses = {"artifact": 403}
    done = run("diagnose", failed.target, "--attach", env=polyaxon.variables)
    assert done.returncode == 1 and b"HARDWARE" in done.stdout and b"not attached: Polyaxon answered 403" in done.stderr
    assert failed.record["outputs"] == {"loss": 2.3}
