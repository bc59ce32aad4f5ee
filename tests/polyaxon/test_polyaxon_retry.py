"""`inquest retry` and `verify` of a run of Polyaxon, against the stand-in."""

import json

import pytest
from fake_polyaxon import operation
from program import run

ECC = "RuntimeError: CUDA error: uncorrectable ECC error encountered"
OOM = "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB"
ZONE = {"matchExpressions": [{"key": "zone", "operator": "In", "values": ["a"]}]}
DECLARATION = {
    "batch_size": {"argument": "--batch-size"},
    "accumulation": {"variable": "ACCUMULATE"},
    "resume": {"argument": "--resume", "value": "{checkpoint}"},
}


def terms_of(spec):
    required = spec["environment"]["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]
    return required["nodeSelectorTerms"]


def not_on(*nodes):
    return {"matchFields": [{"key": "metadata.name", "operator": "NotIn", "values": [node]} for node in nodes]}


def adaptable(batch="--batch-size={{ batch }}", **environment):
    inputs = [{"name": "batch", "type": "int", "value": 8}, {"name": "resume", "type": "str", "isOptional": True}]
    spec = operation(inputs=inputs, params={"batch": {"value": 32}})
    job = spec["component"]["run"]
    job["container"] |= {"args": [batch, "{{ params.resume.as_arg }}"], "env": [{"name": "ACCUMULATE", "value": "1"}]}
    job["environment"] = {"annotations": {"inquest/adapt": json.dumps(DECLARATION)}, **environment}
    return spec


def command(polyaxon, *arguments, status=0):
    done = run(*arguments, "--format", "json", env=polyaxon.variables | {"INQUEST_STALL_AFTER": "3650d"})
    assert done.returncode == status, (done.stdout, done.stderr)
    return json.loads(done.stdout)


def retry(polyaxon, failed, *flags, status=0):
    return command(polyaxon, "retry", failed.target, *flags, status=status)


def test_a_run_that_lost_its_gpu_is_resumed_elsewhere_once_and_verified(polyaxon):
    affinity = {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [ZONE]}}}
    failed = polyaxon.add(adaptable(affinity=affinity)).train(range(98, 104), ECC)
    plan = retry(polyaxon, failed)
    assert [step["action"] for step in plan["steps"]] == ["resume_run"] and polyaxon.writes() == []
    assert {change["what"]: change["to"] for change in plan["changes"]} == {
        "avoided nodes": "gpu-a1",
        "--resume": "/ckpt/step-100.pt",
    }

    assert retry(polyaxon, failed, "--apply")["follow_up"] == failed.target
    assert failed.record["status"] == "resuming" and terms_of(failed.compiled["run"]) == [ZONE | not_on("gpu-a1")]
    assert failed.params == {"batch": 32, "resume": "/ckpt/step-100.pt"}
    run("retry", failed.target, "--apply", env=polyaxon.variables)
    assert polyaxon.writes().count(("POST", "resume")) == 1

    failed.train(range(101, 106), node="gpu-b2")
    recovery = command(polyaxon, "verify", failed.target)
    assert recovery["outcome"] == "recovered"
    outputs = failed.record["outputs"]
    assert (outputs["loss"], outputs["inquest_recovery"], outputs["inquest_recovery_nodes"]) == (
        2.3,
        "recovered",
        "gpu-b2",
    )
    assert json.loads(failed.files["outputs/inquest/recovery.json"])["outcome"] == "recovered"
    assert failed.record["meta_info"]["mine"] == 1


def test_the_end_of_a_long_live_log_does_not_prove_that_it_resumed(polyaxon):
    failed = polyaxon.add().train(range(98, 104), ECC).become("resuming").train(range(4000, 5100), node="gpu-b2")
    done = run("verify", failed.target, "--format", "json", env=polyaxon.variables | {"INQUEST_STALL_AFTER": "3650d"})
    assert json.loads(done.stdout)["outcome"] == "unverified"


def test_each_override_repeats_the_ones_before_and_the_budget_holds(polyaxon):
    failed = polyaxon.add(adaptable()).train([1], ECC)
    retry(polyaxon, failed, "--apply")
    for batch, accumulation in [(16, "2"), (8, "4")]:
        retry(polyaxon, failed.train([1], OOM, node="gpu-b2"), "--apply")
        container = failed.compiled["run"]["container"]
        assert (failed.params["batch"], container["env"][-1]) == (batch, {"name": "ACCUMULATE", "value": accumulation})
        assert container["args"] == failed.spec["component"]["run"]["container"]["args"]
        assert terms_of(failed.compiled["run"]) == [not_on("gpu-a1")]
    assert "retried 3 times" in retry(polyaxon, failed.train([1], OOM, node="gpu-b2"), "--apply", status=4)["refusal"]


def test_memory_goes_up_for_the_replicas_that_train(polyaxon):
    trainer = {"container": {"resources": {"limits": {"nvidia.com/gpu": "8", "memory": "4Gi"}}}}
    launcher = {"container": {"resources": {"limits": {"memory": "1Gi"}}}}
    failed = polyaxon.add(operation({"kind": "mpijob", "launcher": launcher, "worker": {"replicas": 2, **trainer}}))
    retry(polyaxon, failed.train([1], "slurmstepd: error: Detected 1 oom_kill event in StepId=1.0."), "--apply")
    limits = {role: failed.compiled["run"][role]["container"]["resources"]["limits"] for role in ("launcher", "worker")}
    assert limits == {"launcher": {"memory": "1Gi"}, "worker": {"nvidia.com/gpu": "8", "memory": "6Gi"}}


def test_a_restart_whose_answer_was_lost_is_not_made_twice(polyaxon):
    failed = polyaxon.add().train(range(98, 104), ECC)
    polyaxon.loses_answer = {"restart": 502}
    retry(polyaxon, failed, "--restart", "--preset", "spare-pool", "--apply", status=1)
    polyaxon.loses_answer = {}
    again = run("retry", failed.target, "--restart", "--apply", env=polyaxon.variables)
    (clone,) = polyaxon.clones_of(failed)
    assert clone.uuid in again.stdout.decode() and failed.record["status"] == "failed"
    assert clone.compiled["presets"] == ["spare-pool"] and terms_of(clone.compiled["run"]) == [not_on("gpu-a1")]
    clone.train(range(101, 106), node="gpu-b2").become("succeeded")
    assert command(polyaxon, "verify", clone.target)["outcome"] == "recovered"


def test_a_resume_that_polyaxon_rejected_costs_no_retry(polyaxon):
    failed = polyaxon.add().train([1], ECC)
    polyaxon.refuses = {"resume": 403}
    assert "answered 403" in json.dumps(retry(polyaxon, failed, "--apply", status=1))
    polyaxon.refuses = {}
    retry(polyaxon, failed, "--apply")
    assert failed.record["meta_info"]["inquest_retry"]["lineage"]["retries"] == 1


@pytest.mark.parametrize(
    ("make", "why"),
    [
        (lambda add: add(adaptable(batch="--batch-size=32")).train([1], OOM), "no param of the operation gives"),
        (lambda add: add(adaptable(nodeName="gpu-a1")).train([1], ECC), "pins it to gpu-a1"),
        (lambda add: add(original={"kind": "cache"}).train([1], ECC), "cache hit"),
        (lambda add: add({}).train([1], ECC), "no Polyaxonfile"),
        (lambda add: add(operation({"kind": "raycluster"})).train([1], ECC), "kind 'raycluster'"),
        (lambda add: add().train([1], "KeyError: 'label'"), "in the program"),
        (lambda add: add(operation(termination={"maxRetries": 2})).train([1]).say(ECC), "maxRetries is 2"),
    ],
)
def test_refusals_change_nothing(polyaxon, make, why):
    assert why in retry(polyaxon, make(polyaxon.add), "--apply", status=4)["refusal"]
    assert polyaxon.writes() == []
