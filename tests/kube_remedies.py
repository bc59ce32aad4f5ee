"""inquest under the roles that let it retry in one namespace."""

import base64
import contextlib
import json

from fake_node import wait_for
from kube_cluster import uuid_of
from program import run
from served import READER, Server, make_certificate, stand_in

ACTOR = "a-token-that-may-decide"
BATCH = "batch_size: {argument: --batch}, accumulation: {variable: ACCUMULATE, default: 1}"


def declaring(text):
    return {"annotations": {"inquest/adapt": f"{{{text}}}"}}


def steps(plan):
    return [(step["action"], step["result"]) for step in plan["steps"]]


def changes(plan):
    return {change["what"]: (change["from"], change["to"]) for change in plan["changes"] if change["what"] != "name"}


class Retrier:
    def __init__(self, space, folder, *cluster_roles):
        self.space, self.folder, kube = space, folder, space.cluster
        self.account = f"system:serviceaccount:{space.name}:retrier"
        self.config = kube.kubeconfig(token=kube.account(space.name, "retrier", "inquest-read", *cluster_roles))
        kube.bind(space.name, "retrier", "inquest-retry", only_in=space.name)

    def __call__(self, *arguments, status=0, **variables):
        """The command's JSON. A status of None takes any."""
        variables |= {"INQUEST_STATE_DIR": str(self.folder / "state"), "KUBECONFIG": self.config}
        done = run(*arguments, "--format", "json", "-n", self.space.name, env=variables)
        assert status in (None, done.returncode) and done.stdout, (done.stdout + done.stderr).decode()
        return json.loads(done.stdout)

    def server(self, policy=None, serve=None, **settings):
        return ActingServer(
            self.folder,
            "-n",
            self.space.name,
            tokens=[{"token": READER}, {"token": ACTOR, "scope": "act", "name": "on-call"}],
            serve={"schedulers": ["kubernetes"], **(serve or {})},
            settings={"policy": {"mode": "act", "retry": True, **(policy or {})}, **settings},
            KUBECONFIG=self.config,
        )


class ActingServer(Server):
    def incidents(self):
        return self.call("/api/v1/incidents")[1]["incidents"]

    def journal(self):
        return self.call("/api/v1/journal")[1]["entries"][::-1]

    def incident(self, target, state=None, fits=lambda _: True):
        """Waits for one whose target starts so."""

        def fitting():
            found = (one for one in self.incidents() if one["target"].startswith(target) and fits(one))
            return next((one for one in found if state in (None, one["state"])), None)

        try:
            return wait_for(fitting, 90)
        except AssertionError:
            raise AssertionError(json.dumps(self.incidents(), indent=1) + self.log.read_text()) from None

    def recovery(self, target):
        return self.incident(target, fits=lambda one: (one["recovery"] or {}).get("final"))["recovery"]

    def decide(self, path):
        status, answer = self.call(f"/api/v1/{path}", ACTOR, "POST")
        assert status == 200, answer


WEBHOOKS = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations"
CHECKPOINTING = """step=${RESUME##*-}; step=${step:-0}
while [ $step -lt 40 ]; do
  step=$((step + 1)); echo "step $step loss 2.31"
  if [ $((step % 10)) = 0 ]; then echo "Saving model checkpoint to /ckpt/checkpoint-$step"; fi
  if [ $step = 25 ] && [ -z "$RESUME" ]; then
    until [ -e /tmp/crash ]; do sleep 0.1; done; cat /tmp/crash; exit 1
  fi
done"""
RESUMES = declaring('resume: {variable: RESUME, value: "{checkpoint}"}')


def lose_gpu(space):
    """Starts a checkpointing Job and takes its GPU. Gives the GPU's UUID."""
    space.job("train", metadata=RESUMES, script=CHECKPOINTING, node="gpu-node-1", template=space.template())
    pod = space.until("train", '"Healthy"')
    gpu = space.claimed_gpu()
    space.cluster.health("gpu-node-1", gpu, "Unhealthy")
    space.until("train", '"Unhealthy"')
    space.crash(pod)
    return uuid_of("gpu-node-1", gpu)


def check_recovered(recovery, lost):
    assert (recovery["outcome"], recovery["points_at"]) == ("recovered", "device"), recovery
    assert [check["passed"] for check in recovery["checks"].values()] == [True] * 3
    assert recovery["checks"]["resumption"]["detail"] == "its first step is 21"
    assert len(recovery["devices"]) == 1 and lost not in recovery["devices"] and recovery["seconds_lost"] is not None


@contextlib.contextmanager
def intercepting(kube, account, folder, allows):
    """Kubernetes asks `allows(write)` before each of the account's writes that is no dry run."""

    def review(call):
        request = json.loads(call.rfile.read(int(call.headers["Content-Length"])))["request"]
        response = {"uid": request["uid"], "allowed": request["dryRun"] or allows(request)}
        return 200, {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response}

    certificate = make_certificate(folder)
    with stand_in(review, certificate) as service:
        writes = {"apiGroups": ["*"], "apiVersions": ["*"], "resources": ["jobs", "devicetaintrules"]}
        webhook = {
            "name": "interrupt.example.com",
            "clientConfig": {"url": service.url, "caBundle": base64.b64encode(certificate[0].read_bytes()).decode()},
            "rules": [{"operations": ["*"], **writes}],
            "matchConditions": [{"name": "ours", "expression": f"request.userInfo.username == '{account}'"}],
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
        }
        kube.api("POST", WEBHOOKS, {"metadata": {"name": "interrupt"}, "webhooks": [webhook]})
        try:
            yield
        finally:
            kube.api("DELETE", f"{WEBHOOKS}/interrupt")
