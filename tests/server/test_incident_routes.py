"""Who may see incidents and decide on them, and what a decision records."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from seeded_incidents import rights_of, seed_incident
from served import READER, Server

OPERATOR, TEAM, ADA, TEAM_READER = (f"the-long-token-of-{name}" for name in ("operator", "ml", "ada", "ml-reader"))
TOKENS = [
    {"token": READER},
    {"token": OPERATOR, "scope": "act", "name": "on-call"},
    {"token": TEAM, "scope": "act", "namespaces": ["ml"]},
    {"token": ADA, "scope": "act", "user": "ada"},
    {"token": TEAM_READER, "namespaces": ["ml"]},
]
ALL = ("ml", "vision", "adas", "fault", "draining")


@pytest.fixture
def server(tmp_path):
    proxied = {"proxy_addresses": ["127.0.0.1"], "admin_groups": ["ops"]}
    with Server(tmp_path, tokens=TOKENS, serve=proxied) as running:
        seed_incident(running.state, "ml", space="ml")
        seed_incident(running.state, "vision", "wait", space="vision", state="observed")
        seed_incident(running.state, "adas", action="requeue", scheduler="slurm", space="ml", user="ada")
        seed_incident(running.state, "fault", "fault", "cordon", space="ml", node="n1")
        seed_incident(running.state, "draining", action="taint_device", space="ml")
        yield running


def post(server, path, token, **headers):
    headers = {key.replace("_", "-"): value for key, value in headers.items()}
    return server.call(f"/api/v1/{path}", token, "POST", headers=headers)


def approval_of(server, name):
    return f"incidents/{name}/approve?plan=" + server.call(f"/api/v1/incidents/{name}")[1]["plan_digest"]


def decisions(server, token=READER):
    entries = server.call("/api/v1/journal", token)[1]["entries"]
    return [(entry["action"], entry["actor"], entry["incident"]) for entry in entries if entry["actor"] != "serve"]


def test_an_owner_decides_on_their_own_runs_and_only_an_operator_on_capacity(server):
    assert rights_of(server, READER) == dict.fromkeys(ALL, False)
    assert rights_of(server, OPERATOR) == dict.fromkeys(ALL, True)
    assert rights_of(server, X_Forwarded_User="bo", X_Forwarded_Groups="ops") == dict.fromkeys(ALL, True)
    assert rights_of(server, TEAM) == {"ml": True, "draining": False}
    assert rights_of(server, TEAM_READER) == {"ml": False, "draining": False}
    assert rights_of(server, ADA) == rights_of(server, X_Forwarded_User="ada") == {"adas": True}
    assert rights_of(server, X_Forwarded_User="bo") == {}
    for name, token, status in (
        ("ml", READER, 403),
        ("ml", TEAM_READER, 403),
        ("ml", ADA, 404),
        ("draining", TEAM, 403),
        ("fault", TEAM, 404),
    ):
        assert post(server, approval_of(server, name), token)[0] == status
        assert post(server, f"incidents/{name}/reject", token)[0] == status
    assert server.call("/api/v1/incidents/fault", TEAM)[0] == 404
    assert decisions(server) == []


def test_an_approval_is_of_one_plan_counts_once_and_names_who_gave_it(server):
    assert post(server, "incidents/ml/approve", TEAM)[0] == 400
    status, body = post(server, "incidents/ml/approve?plan=0123456789abcdef", TEAM)
    assert status == 409 and "has changed" in body["error"]
    status, body = post(server, approval_of(server, "vision"), OPERATOR)
    assert status == 409 and "observed" in body["error"]
    approval = approval_of(server, "ml")
    with ThreadPoolExecutor(4) as pool:
        answers = sorted(pool.map(lambda _: post(server, approval, TEAM), range(4)), key=lambda answer: answer[0])
    assert [status for status, _ in answers] == [200, 409, 409, 409]
    entry = answers[0][1]["journal"][0]
    assert (entry["action"], entry["approver"], entry["run"]) == ("approve", "act token for ml", "run-ml")
    rejected = post(server, "incidents/fault/reject", OPERATOR)[1]
    assert (rejected["state"], rejected["approver"]) == ("rejected", "on-call")
    assert decisions(server) == [("reject", "on-call", "fault"), ("approve", "act token for ml", "ml")]
    assert decisions(server, TEAM_READER) == [("approve", "act token for ml", "ml")]
    assert decisions(server, ADA) == []
    assert b'inquest_server_incidents{state="rejected"} 1\n' in server.call("/metrics")[1]


def test_a_cookie_or_a_proxy_alone_cannot_post(server):
    cookie = {"Cookie": f"inquest_{server.address.split(':')[1]}={OPERATOR}"}
    # A proxy may add a token of its own to what another site's page sends.
    proxied = {"X_Forwarded_User": "ada", "Authorization": "Bearer from-the-proxy"}
    for name, caller in (("ml", cookie), ("adas", proxied)):
        status, body = post(server, f"incidents/{name}/reject", None, **caller)
        assert status == 403 and "X-Inquest-Request" in body["error"]
        assert post(server, f"incidents/{name}/reject", None, X_Inquest_Request="1", **caller)[0] == 200
    assert decisions(server) == [("reject", "ada", "adas"), ("reject", "on-call", "ml")]


def test_the_pause_is_an_operators_and_outlasts_a_crash(server):
    assert [post(server, "policy/pause", token)[0] for token in (READER, TEAM, OPERATOR, OPERATOR)] == [
        403,
        403,
        200,
        200,
    ]
    server.kill()
    server.start()
    policy = server.call("/api/v1/policy", TEAM)[1]
    assert (policy["paused"], policy["paused_by"], policy["may_pause"]) == (True, "on-call", False)
    assert b"inquest_server_paused 1\n" in server.call("/metrics")[1]
    assert post(server, "policy/unpause", OPERATOR)[1]["paused"] is False
    assert decisions(server) == [("unpause", "on-call", None), ("pause", "on-call", None)]
    assert decisions(server, TEAM) == []


def test_incidents_are_filtered_and_paged(server):
    def listed(query, token=READER, after=""):
        page = server.call(f"/api/v1/incidents?{query}{after}", token)[1]
        later = listed(query, token, f"&after={page['next']}") if page["next"] else []
        return [incident["id"] for incident in page["incidents"]] + later

    assert listed("limit=2") == list(reversed(ALL))
    assert listed("limit=1", TEAM) == ["draining", "ml"]
    assert listed("state=observed") == listed("kind=wait") == listed("run=run-vision") == ["vision"]
    assert listed("node=n1") == ["fault"]
    assert listed("follow_up_run=run-ml") == []
    for query, why in (("state=x", "proposed"), ("kind=x", "fault"), ("limit=501", "500"), ("after=x", "earlier page")):
        status, body = server.call(f"/api/v1/incidents?{query}")
        assert status == 400 and why in body["error"]


def test_the_opening_token_may_pause_and_in_the_demo_nobody_may(tmp_path):
    with Server(tmp_path, tokens=()) as server:
        token = re.search(r"\?token=(\w{32})", server.log.read_text())[1]
        assert post(server, "policy/pause", token)[1]["paused_by"] == "opening token"
    with Server(tmp_path, "--demo") as demo:
        assert post(demo, "policy/pause", None)[0] == 403
        assert set(rights_of(demo).values()) == {False}
