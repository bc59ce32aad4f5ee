"""The server takes a failed run to a verified recovery, by policy."""

import queue
import signal

from fake_node import wait_for
from kube_cluster import LAUNCH_FAILURE
from kube_remedies import BATCH, Retrier, changes, check_recovered, declaring, intercepting, lose_gpu, steps

GPU_OOM = ": --batch 64; echo 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB'; exit 1"


def test_a_checkpointing_job_loses_its_gpu_and_ends_up_verified_on_another_untouched(kube, space, tmp_path):
    retrier = Retrier(space, tmp_path, "inquest-fix")
    with retrier.server() as server:
        lost = lose_gpu(space)
        check_recovered(server.recovery("job/train"), lost)
        plan = server.incident("job/train", "done")["plan"]
        assert changes(plan) == {"RESUME": (None, "/ckpt/checkpoint-20")}
        assert [entry["action"] for entry in server.journal() if entry["result"] == "done"] == [
            "taint_device",
            "create",
            "start",
            "verify",
        ]
        assert retrier("verify", plan["follow_up"], "--wait")["outcome"] == "recovered"
    assert len(space.jobs()) == 2 and len(kube.taint_rules()) == 1


def test_killing_the_server_before_and_after_each_write_neither_repeats_nor_loses_one(kube, space, tmp_path):
    retrier = Retrier(space, tmp_path, "inquest-fix")
    effects = {
        "CREATE DeviceTaintRule": kube.taint_rules,
        "CREATE Job": lambda: len(space.jobs()) == 2,
        "UPDATE Job": lambda: not any(job["spec"]["suspend"] for job in space.jobs().values()),
    }
    asked, frozen = [], queue.Queue()

    def freeze_server(request):
        """Each write is lost the first time. The second time it lands, and the server never hears of it."""
        asked.append(write := f"{request['operation']} {request['kind']['kind']}")
        server.freeze()
        frozen.put(effects[write] if asked.count(write) > 1 else lambda: True)
        return asked.count(write) > 1

    with intercepting(kube, retrier.account, tmp_path, freeze_server), retrier.server() as server:
        try:
            lost = lose_gpu(space)
            for _ in range(2 * len(effects)):
                wait_for(frozen.get(timeout=60))
                server.kill()
                server.start()
            check_recovered(server.recovery("job/train"), lost)
        finally:
            server.process.send_signal(signal.SIGCONT)
        done = [(entry["action"], entry["detail"]) for entry in server.journal() if entry["result"] == "done"]
    assert sorted(asked) == sorted([*effects] * 2)
    assert sorted(done[:3]) == [(step, "found done after a restart") for step in ("create", "start", "taint_device")]
    assert (len(space.jobs()), len(space.pods()), len(kube.taint_rules())) == (2, 2, 1)


def test_a_proposal_waits_for_its_approval_and_a_pause_holds_across_a_restart(space, tmp_path):
    rules = [{"causes": ["gpu_oom"], "namespaces": [space.name], "mode": "propose"}]
    with Retrier(space, tmp_path).server({"mode": "observe", "rules": rules}) as server:
        space.job("large", metadata=declaring(BATCH), script=f'[ -n "$ACCUMULATE" ] && exit; {GPU_OOM}', gpus=1)
        space.job(
            "faulty", script="echo 'RuntimeError: CUDA error: uncorrectable ECC error encountered'; exit 1", gpus=1
        )
        assert steps(server.incident("job/faulty", "observed")["plan"]) == [("create", "planned"), ("start", "planned")]
        proposal = server.incident("job/large", "proposed")
        server.decide("policy/pause")
        server.decide(f"incidents/{proposal['id']}/approve?plan={proposal['plan_digest']}")
        server.kill()
        server.start().incident("job/large", fits=lambda one: "paused" in (one["why"] or ""))
        assert len(space.jobs()) == 2
        server.decide("policy/unpause")
        assert server.recovery("job/large")["outcome"] == "recovered"
        assert {entry["approver"] for entry in server.journal() if entry["action"] in ("create", "start")} == {
            "on-call"
        }
    assert len(space.jobs()) == 3


def test_retries_wait_for_the_jobs_own_and_stop_at_their_budgets(space, tmp_path):
    limits = {"retries_per_run": 2, "retries_per_hour": 2}
    with Retrier(space, tmp_path).server(limits=limits, retry={"backoff": "3s"}) as server:
        space.pod("large", declaring(BATCH), script=GPU_OOM, gpus=1)
        assert "retries_per_run" in server.incident("pod/large", "refused")["why"]
        scripts = sorted(pod["spec"]["containers"][0]["command"][2][:12] for pod in space.pods())
        assert scripts == [f": --batch {batch}" for batch in (16, 32, 64)]
        server.kill()
        server.start()
        space.job("again", {"backoffLimit": 1}, declaring(BATCH), script=GPU_OOM, gpus=1)
        server.incident("job/again", "waiting", lambda one: "own retries" in (one["why"] or ""))
        assert "retries_per_hour" in server.incident("job/again", "refused")["why"]
    assert len(space.jobs()) == 1


def test_the_same_failure_on_other_hardware_points_at_the_program_and_stops_the_retries(kube, space, tmp_path):
    failing = f"echo step 1 loss 2.0; echo step 2 loss 2.0; sleep 1; echo '{LAUNCH_FAILURE}'; exit 1"
    with Retrier(space, tmp_path, "inquest-fix").server(serve={"settle": "2s"}) as server:
        space.job("train", script=failing, template=space.template())
        recovery = server.recovery("job/train")
        assert (recovery["outcome"], recovery["points_at"]) == ("failed_same_way", "program")
        assert "points at the program" in server.incident("job/train-r", "refused")["why"]
    assert len({pod["spec"]["nodeName"] for pod in space.pods()}) == len(space.jobs()) == 2 and not kube.taint_rules()


def test_a_controllers_own_replacement_is_verified_and_not_copied(space, tmp_path):
    script = f"""if mkdir /ckpt/first; then echo step 1 loss 2; sleep 2; {GPU_OOM}; fi
    for step in 2 3; do echo step $step loss 2; done"""
    volumes = [
        {"name": "data", "hostPath": {"path": str(space.cluster.folder / space.name), "type": "DirectoryOrCreate"}}
    ]
    mounts = {"volumeMounts": [{"name": "data", "mountPath": "/ckpt"}]}
    with Retrier(space, tmp_path).server() as server:
        space.job(
            "train", {"backoffLimit": 1}, declaring(BATCH), script=script, gpus=1, volumes=volumes, container=mounts
        )
        assert server.recovery("job/train")["outcome"] == "recovered"
        server.incident("job/train", "closed")
    assert len(space.jobs()) == 1


def test_a_copy_is_given_up_if_its_owner_resubmits_before_it_starts(kube, space, tmp_path):
    retrier = Retrier(space, tmp_path)
    spec = {"script": f"sleep 3; {GPU_OOM}", "gpus": 1}

    def resubmit_meanwhile(request):
        if request["operation"] == "CREATE":
            space.pod("again", **spec)
        return True

    with intercepting(kube, retrier.account, tmp_path, resubmit_meanwhile), retrier.server() as server:
        space.job("train", metadata=declaring(BATCH), **spec)
        refused = server.incident("job/train", "refused")
    assert refused["why"] == "pod/again has taken up its work, so the copy is deleted" and len(space.jobs()) == 1
