"""inquest under the roles that let it retry in one namespace."""

import json

from fake_node import wait_for
from program import run
from served import READER, Server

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
