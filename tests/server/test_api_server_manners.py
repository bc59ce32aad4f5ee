"""What the API server, the kubelet and kubectl do by their source, and the test bed cannot be made to."""

import itertools
import json
import time

from fake_node import wait_for
from kube_cluster import LAUNCH_FAILURE, cause_of
from program import diagnose, gaps_of, refusal, run
from served import Server, make_certificate, stand_in
from stand_in_api import FAILED_AT, Api, ask, kubeconfig_for

PLUGIN = {"apiVersion": "client.authentication.k8s.io/v1", "command": "sh"}


def test_only_a_refusal_by_the_roles_is_worded_as_a_missing_permission(tmp_path):
    def said(message):
        api = Api(35)
        api.obstacles = [("pods/train", (403, {"message": message}))]
        return ask(tmp_path, api, refusal, "diagnose")

    by_roles = 'pods "train" is forbidden: User "ml" cannot get resource "pods" in API group "" in the namespace "a"'
    assert "needs the permission to get pods in default" in said(by_roles)
    assert "cannot impersonate" in said('User "ml" cannot impersonate resource "users" in API group ""')
    assert "a trainer cannot be root" in said('admission webhook "site" denied the request: a trainer cannot be root')


def test_the_kubelets_own_error_is_not_taken_for_the_containers_log(tmp_path):
    absent = 'failed to open log file "/var/log/pods/a/0.log": open /var/log/pods/a/0.log: no such file or directory'
    broken = 'failed to read log file "/var/log/pods/a/0.log": input/output error'
    for body, why in ((absent, "the node has removed it"), (f"{FAILED_AT} step 1\n{broken}", f"the kubelet {broken}")):
        api = Api(35)
        api.obstacles = [("/log", (200, body.encode()))]
        assert gaps_of(ask(tmp_path, api))["The log of train"] == why
    api.obstacles = [("/log", (200, f"{FAILED_AT} {LAUNCH_FAILURE}\n{FAILED_AT} failed to go on\n".encode()))]
    assert cause_of(ask(tmp_path, api)) == "device_error"


def test_an_exec_plugin_gets_its_clusters_extension_and_yields_to_a_certificate(tmp_path):
    script = f"""printf %s "$KUBERNETES_EXEC_INFO" >{tmp_path}/info; echo '{{"status": {{"token": "abc"}}}}'"""
    user = {"exec": PLUGIN | {"args": ["-c", script], "provideClusterInfo": True}}
    config = {"audience": "gpus", "scopes": ["a"], "port": 443, "id": "007"}
    extensions = [{"name": "client.authentication.k8s.io/exec", "extension": config}]
    certificate, key = map(str, make_certificate(tmp_path))
    with stand_in(Api(35).answer) as service:
        diagnose("pod/train", env=kubeconfig_for(tmp_path, service.url, user, extensions=extensions))
        assert json.loads((tmp_path / "info").read_text())["spec"]["cluster"]["config"] == config
        assert service.calls[-1].headers["Authorization"] == "Bearer abc"
        user |= {"client-certificate": certificate, "client-key": key}
        diagnose("pod/train", env=kubeconfig_for(tmp_path, service.url, user))
        assert service.calls[-1].headers["Authorization"] is None


def test_another_machine_gets_no_token_in_the_clear_but_all_of_an_impersonation(tmp_path):
    user = {"token": "abc", "as": "ml", "as-user-extra": {"example.com/team": ["a", "b"]}}
    with stand_in(Api(35).answer) as proxy:
        diagnose("pod/train", env=kubeconfig_for(tmp_path, "http://cluster.invalid", user, **{"proxy-url": proxy.url}))
    headers = proxy.calls[-1].headers
    assert (headers["Authorization"], headers["Impersonate-User"]) == (None, "ml")
    assert headers.get_all("Impersonate-Extra-example.com%2Fteam") == ["a", "b"]


def test_watches_that_end_or_expire_at_once_are_tried_ever_more_slowly(tmp_path):
    api, watches = Api(35), {"/api/v1/pods": [], "/api/v1/events": []}

    def answer(call):
        if "watch" in call.query:
            watches.get(call.route, []).append(time.monotonic())
            expired = json.dumps({"type": "ERROR", "object": {"code": 410}}) + "\n"
            return 200, expired.encode() if call.route.endswith("pods") else b""
        return (200, {"items": [], "metadata": {"resourceVersion": "7"}}) if "limit" in call.query else api.answer(call)

    def has_slowed(times):
        return any(later - earlier > 1.5 for earlier, later in itertools.pairwise(list(times)))

    with stand_in(answer) as service, Server(tmp_path, **kubeconfig_for(tmp_path, service.url)):
        wait_for(lambda: all(map(has_slowed, watches.values())))


def test_slices_that_are_listed_again_are_counted_once(tmp_path):
    api = Api(35)
    waits = {"type": "PodScheduled", "status": "False", "reason": "Unschedulable"}
    waits["message"] = "0/1 nodes are available: 1 cannot allocate all claims."
    api.pod["status"] |= {"phase": "Pending", "conditions": [waits], "containerStatuses": []}
    node = {"metadata": {"name": api.pod["spec"].pop("nodeName")}}
    claim = {"metadata": api.claim["metadata"], "spec": {"devices": {"requests": [{"exactly": {"count": 3}}]}}}
    api.lists = {"nodes": [node], "resourceclaims": [claim]}
    first_page = {"items": [api.slice], "metadata": {"continue": "next"}}
    api.obstacles = [("resourceslices", (200, first_page)), ("continue=", (410, {"reason": "Expired"}))]
    assert "has 1 node with 2 GPUs" in json.dumps(ask(tmp_path, api)) and not api.obstacles


def test_an_overloaded_server_is_not_taken_for_a_disruption_budget(tmp_path):
    api = Api(35)
    api.pod["status"] = {"phase": "Running"}
    name = api.pod["spec"]["nodeName"]
    node = {"metadata": {"name": name, "uid": "n1"}}
    api.lists = {"nodes": [node], "pods": [api.pod]}
    answers = {f"/api/v1/nodes/{name}": (200, node)}
    budget = {
        "message": "Cannot evict pod as it would violate the pod's disruption budget.",
        "details": {"causes": [{"reason": "DisruptionBudget"}]},
    }
    with stand_in(lambda call: answers.get(call.route) or api.answer(call)) as service:
        variables = kubeconfig_for(tmp_path, service.url) | {"INQUEST_STATE_DIR": str(tmp_path)}
        for body, words in ((budget, b"its disruption budget forbids"), (b"Too many requests", b"Too many requests")):
            answers["/api/v1/namespaces/default/pods/train/eviction"] = (429, body, {"Retry-After": "0"})
            flags = ("--scheduler", "kubernetes", "--evict", "--force", "--reason", "smoke", "--format", "json")
            assert words in run("fix", f"node/{name}", *flags, env=variables).stdout
