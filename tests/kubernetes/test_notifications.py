"""What `inquest serve` tells stand-ins for a webhook, Slack and Alertmanager."""

import json

from fake_node import wait_for
from served import Server, stand_in

HOOK = "/services/T0/B0/the-secret-part"
CHANNELS = {"/hook/": "webhook", HOOK: "slack", "/api/v2/alerts": "alertmanager"}


def test_each_channel_hears_once_of_each_incident_across_an_outage_and_a_restart(space, tmp_path):
    taken, refused, down = {name: [] for name in CHANNELS.values()}, [], {"slack"}

    def receive(call):
        call.body = json.loads(call.rfile.read(int(call.headers["Content-Length"])))
        if CHANNELS[call.route] in down:
            refused.append(call)
            return 503, f"Cannot POST {call.route}".encode()
        taken[CHANNELS[call.route]].append(call)
        return 200, b"ok"

    def fail(name):
        script = "echo 'RuntimeError: CUDA error: uncorrectable ECC error encountered PRIVATE'; exit 1"
        space.job(name, script=script, gpus=1)

    def incidents():
        return server.call("/api/v1/incidents")[1]["incidents"]

    with stand_in(receive) as receiver:
        channels = {"webhook_url": receiver.url + "/hook/?sig=1", "webhook_token": "a-token"}
        channels |= {"slack_url": receiver.url + HOOK, "alertmanager_url": receiver.url}
        settings = {"notifications": channels, "policy": {"mode": "propose"}}
        serve = {"schedulers": ["kubernetes"], "url": "https://inquest.example/"}
        with Server(
            tmp_path, "-n", space.name, serve=serve, settings=settings, KUBECONFIG=space.cluster.server_config
        ) as server:
            fail("first")
            wait_for(lambda: refused and taken["webhook"] and taken["alertmanager"], 60)
            wait_for(lambda: "Slack answered 503" in server.log.read_text())
            assert "secret" not in server.log.read_text() + json.dumps(server.call("/api/v1/journal")[1])
            server.__exit__()
            down.clear()
            server.start()
            fail("second")
            wait_for(lambda: all(len(calls) >= 2 for calls in taken.values()), 90)
            ids = sorted(incident["id"] for incident in incidents())

    assert len(ids) == 2
    assert sorted(call.headers["Idempotency-Key"] for call in taken["webhook"]) == ids
    assert sorted(call.body[0]["labels"]["incident"] for call in taken["alertmanager"]) == ids
    assert sorted(call.body["blocks"][-1]["text"]["text"].split("|")[0] for call in taken["slack"]) == [
        f"<https://inquest.example/incidents/{one}" for one in ids
    ]
    hook = taken["webhook"][0]
    assert (hook.query, hook.headers["Authorization"]) == ({"sig": "1"}, "Bearer a-token")
    assert (hook.body["incident"]["target"], hook.body["incident"]["state"]) == ("job/first", "proposed")
    assert "PRIVATE" not in json.dumps([call.body for call in receiver.calls])
