"""What the Helm chart renders. tests/kubernetes/test_packaged_chart.py installs it."""

import base64
import json
import re
import subprocess

import pytest
import yaml
from kube_cluster import DEPLOY, helm_program
from packaged import VERSION
from program import ROOT, run

CHART = ROOT / "deploy" / "helm" / "inquest"
STORES = {
    "postgres": {"secretName": "database", "secretKey": "uri"},
    "s3": {"url": "https://s3.example.com", "bucket": "123", "region": "eu-1", "prefix": "a/b", "secretName": "keys"},
    "series": {"url": "https://mimir.example.com", "writeUrl": "https://mimir.example.com/push", "secretName": "mimir"},
}
POD = {
    "env": [{"name": "TZ", "value": "UTC"}],
    "volumes": [{"name": "rules", "configMap": {"name": "rules"}}],
    "volumeMounts": [{"name": "rules", "mountPath": "/rules"}],
    "nodeSelector": {"pool": "a"},
    "tolerations": [{"key": "pool", "operator": "Exists"}],
    "priorityClassName": "high",
    "podLabels": {"team": "ops", "app.kubernetes.io/component": "not the selector's"},
    "podAnnotations": {"note": "1"},
}
# A certificate of one's own also saves the second that making one takes.
OWN_TLS = {"tls": {"secretName": "certificate"}}
EVERYTHING = {
    **STORES,
    **OWN_TLS,
    "image": {"repository": "example.com:5000/a/inquest", "digest": "sha256:" + "0" * 64, "pullSecrets": ["pull"]},
    "server": {
        **POD,
        "replicas": 3,
        "tokens": [{"secretName": "ops", "scope": "act"}, {"secretName": "ml", "namespaces": ["ml"]}],
        "settings": {"serve": {"store_megabytes": 20000000}, "policy": {"mode": "propose"}, "s3": {"ca_file": "/ca"}},
    },
    "agent": {
        **POD,
        "serverUrl": "https://inquest.example.com/clusters/west",
        "kubeletDir": "/var/lib/k0s/kubelet",
        "settings": {"check": {"gpus": 8, "grades": {"persistence_daemon": "off"}}},
    },
    "acting": {"fix": True, "retryNamespaces": ["ml", "7"]},
    "rbac": {
        "optionalRoles": True,
        "volumeStatistics": True,
        "ownerKinds": [{"apiGroup": "a.io", "resources": ["bs"]}],
    },
    "serviceMonitor": {"enabled": True, "labels": {"release": "prometheus"}},
}


def helm(*arguments, values):
    command = [helm_program(), *map(str, arguments), "--kube-version", "1.30.0", "--values", "-"]
    variables = {"KUBECONFIG": "/dev/null", "HOME": "/nonexistent"}
    return subprocess.run(command, input=json.dumps(values), env=variables, capture_output=True, text=True, timeout=120)


def by_name(documents):
    found = [one for one in documents if one]
    keys = [(one["kind"], one["metadata"]["name"], one["metadata"].get("namespace")) for one in found]
    assert len(set(keys)) == len(keys)
    return {f"{kind}/{name}": one for (kind, name, _), one in zip(keys, found, strict=True)}


def render(values, release="inquest", space="inquest"):
    done = helm("template", release, CHART, "--namespace", space, values=values)
    assert done.returncode == 0, done.stderr
    return by_name(yaml.safe_load_all(done.stdout))


def plain(*files):
    return by_name(one for file in files for one in yaml.safe_load_all((DEPLOY / file).read_text()))


def of_kind(objects, *kinds):
    return [one for one in objects.values() if one["kind"] in kinds]


def pod_of(workload):
    return workload["spec"]["template"]["spec"]


def settings_of(objects, component):
    (secret,) = (one for name, one in objects.items() if name.endswith(f"-{component}-settings"))
    return secret["stringData"]["config.yaml"]


def rights_in(objects):
    kinds = r"(ServiceAccount|(Cluster)?Role|ValidatingAdmissionPolicy)(Binding)?"
    return {name: one | {"metadata": None} for name, one in objects.items() if re.fullmatch(kinds, one["kind"])}


@pytest.fixture(scope="module")
def default():
    return render({})


@pytest.fixture(scope="module")
def everything():
    return render(EVERYTHING)


@pytest.mark.parametrize("values", [{}, EVERYTHING], ids=["default", "everything"])
def test_it_passes_lint(values):
    done = helm("lint", "--strict", CHART, values=values)
    assert done.returncode == 0, done.stdout + done.stderr


def test_it_and_the_plain_manifests_have_the_programs_version(default):
    chart = yaml.safe_load((CHART / "Chart.yaml").read_text())
    assert (chart["version"], chart["appVersion"]) == (VERSION, VERSION)
    (image,) = yaml.safe_load((DEPLOY / "kustomization.yaml").read_text())["images"]
    images = {pod_of(one)["containers"][0]["image"] for one in of_kind(default, "StatefulSet", "DaemonSet")}
    assert images == {f"{image['newName']}:{image['newTag']}"} == {f"localhost/inquest:{VERSION}"}


def test_it_grants_the_same_rights_as_the_plain_manifests(default):
    assert rights_in(default) == rights_in(plain("accounts.yaml", "roles.yaml"))
    with_optional = render({"rbac": {"optionalRoles": True}, **OWN_TLS})
    assert rights_in(with_optional) == rights_in(plain("accounts.yaml", "roles.yaml", "optional/roles.yaml"))


def test_its_agents_go_to_the_same_nodes_as_the_plain_ones(default):
    ours, theirs = (pod_of(objects["DaemonSet/inquest-agent"]) for objects in (default, plain("agent.yaml")))
    assert (ours["affinity"], ours["tolerations"]) == (theirs["affinity"], theirs["tolerations"])


def test_by_default_the_server_only_observes_is_unprivileged_and_keeps_its_volume(default):
    assert "policy" not in yaml.safe_load(settings_of(default, "server"))
    rules = default["ClusterRole/inquest-read"]["rules"] + default["ClusterRole/inquest-serve"]["rules"]
    written = {kind for rule in rules if set(rule["verbs"]) - {"get", "list", "watch"} for kind in rule["resources"]}
    assert written == {"events", "tokenreviews", "subjectaccessreviews"}
    server = default["StatefulSet/inquest"]
    assert pod_of(server)["securityContext"]["runAsNonRoot"]
    assert pod_of(server)["containers"][0]["securityContext"] == {
        "allowPrivilegeEscalation": False,
        "readOnlyRootFilesystem": True,
        "capabilities": {"drop": ["ALL"]},
    }
    assert not any("hostPath" in volume for volume in pod_of(server)["volumes"])
    assert server["spec"]["volumeClaimTemplates"]
    assert set(server["spec"]["persistentVolumeClaimRetentionPolicy"].values()) == {"Retain"}
    assert not of_kind(default, "ServiceMonitor")


@pytest.mark.parametrize(
    ("values", "role", "binding", "space"),
    [
        ({"acting": {"fix": True}}, "inquest-fix", "ClusterRoleBinding", None),
        ({"acting": {"retryNamespaces": ["ml"]}}, "inquest-retry", "RoleBinding", "ml"),
        ({"rbac": {"volumeStatistics": True}}, "inquest-volumes", "ClusterRoleBinding", None),
    ],
)
def test_each_optional_right_comes_alone(default, values, role, binding, space):
    objects = render(values | OWN_TLS)
    assert set(objects) - set(default) == {f"ClusterRole/{role}", f"{binding}/{role}"}
    bound = objects[f"{binding}/{role}"]
    assert (bound["roleRef"]["name"], bound["metadata"].get("namespace")) == (role, space)
    assert bound["subjects"] == [{"kind": "ServiceAccount", "name": "inquest-server", "namespace": "inquest"}]


@pytest.mark.parametrize(("release", "space"), [("7", "123"), ("gpu.watch", "true"), ("a" * 52 + "b", "n" * 63)])
def test_it_holds_together_under_any_name(release, space):
    objects = render(EVERYTHING | {"agent": {}}, release, space)
    for one in objects.values():
        assert re.fullmatch(r"inquest[-a-z0-9]{0,55}[a-z0-9]", one["metadata"]["name"]) or one["kind"] == "Secret"
        assert one["metadata"]["labels"]["app.kubernetes.io/instance"] == release
        assert one["metadata"].get("namespace", space) == space or one["kind"] == "RoleBinding"
    for binding in of_kind(objects, "ClusterRoleBinding", "RoleBinding"):
        (subject,) = binding["subjects"]
        assert {f"ClusterRole/{binding['roleRef']['name']}", f"ServiceAccount/{subject['name']}"} <= set(objects)
        assert subject["namespace"] == space
    (server,), (agent,) = of_kind(objects, "StatefulSet"), of_kind(objects, "DaemonSet")
    # Its pods get a label of its name and a hash.
    assert len(server["metadata"]["name"]) <= 52
    service = objects["Service/" + server["spec"]["serviceName"]]
    assert service["spec"]["selector"].items() <= server["spec"]["template"]["metadata"]["labels"].items()
    url = yaml.safe_load(settings_of(objects, "agent"))["server"]["url"]
    assert url == f"https://{service['metadata']['name']}.{space}.svc:9876"
    account = f"system:serviceaccount:{space}:{pod_of(agent)['serviceAccountName']}"
    assert yaml.safe_load(settings_of(objects, "server"))["serve"]["agent_account"] == account
    (policy,) = of_kind(objects, "ValidatingAdmissionPolicy")
    assert policy["spec"]["matchConditions"][0]["expression"].endswith(f'"{account}"')
    assert of_kind(objects, "ValidatingAdmissionPolicyBinding")[0]["spec"]["policyName"] == policy["metadata"]["name"]


@pytest.mark.parametrize("component", ["server", "agent"])
@pytest.mark.parametrize("values", ["default", "everything"])
def test_the_settings_are_valid_and_name_only_files_that_are_mounted(request, tmp_path, values, component):
    objects = request.getfixturevalue(values)
    text = settings_of(objects, component)
    (tmp_path / "config.yaml").write_text(text)
    pod = pod_of(objects["StatefulSet/inquest" if component == "server" else "DaemonSet/inquest-agent"])
    done = run("config", "check", tmp_path / "config.yaml")
    assert (done.returncode, done.stderr) == (0, b"")
    (volume,) = (one for one in pod["volumes"] if one["name"] == "settings")
    mounted = {item["path"] for source in volume["projected"]["sources"] for item in source["secret"].get("items", [])}
    assert set(re.findall(r"/etc/inquest/(\S+)", text)) == mounted


def test_external_stores_get_their_secrets_by_reference(everything):
    settings = yaml.safe_load(settings_of(everything, "server"))
    place = {key: value for key, value in STORES["s3"].items() if key != "secretName"}
    assert settings["s3"] == {**place, "ca_file": "/ca"}
    assert settings["series"]["write_url"] == STORES["series"]["writeUrl"]
    server = everything["StatefulSet/inquest"]
    variables = pod_of(server)["containers"][0]["env"]
    assert {one["name"]: one["valueFrom"]["secretKeyRef"] for one in variables if "valueFrom" in one} == {
        "INQUEST_POSTGRES_URL": {"name": "database", "key": "uri"},
        "AWS_ACCESS_KEY_ID": {"name": "keys", "key": "AWS_ACCESS_KEY_ID"},
        "AWS_SECRET_ACCESS_KEY": {"name": "keys", "key": "AWS_SECRET_ACCESS_KEY"},
    }
    assert server["spec"]["replicas"] == 3
    assert everything["PodDisruptionBudget/inquest"]["spec"]["selector"] == server["spec"]["selector"]


@pytest.mark.parametrize("workload", ["StatefulSet/inquest", "DaemonSet/inquest-agent"])
def test_a_pods_values_reach_it(everything, workload):
    metadata, pod = (everything[workload]["spec"]["template"][part] for part in ("metadata", "spec"))
    (container,) = pod["containers"]
    assert all(pod[key] == POD[key] for key in ("nodeSelector", "tolerations", "priorityClassName"))
    assert "affinity" not in pod
    assert pod["imagePullSecrets"] == [{"name": "pull"}]
    assert container["image"] == f"example.com:5000/a/inquest:{VERSION}@sha256:{'0' * 64}"
    assert all((pod | container)[key][-1:] == POD[key] for key in ("env", "volumes", "volumeMounts"))
    assert {mount["name"] for mount in container["volumeMounts"]} - {"state"} <= {one["name"] for one in pod["volumes"]}
    assert (metadata["labels"]["team"], metadata["annotations"]["note"]) == ("ops", "1")
    assert everything[workload]["spec"]["selector"]["matchLabels"].items() <= metadata["labels"].items()


def test_a_change_of_settings_restarts_only_those_that_read_them(default):
    changed = render({"server": {"settings": {"policy": {"mode": "act"}}}})
    assert {name for name in default if default[name].get("spec") != changed[name].get("spec")} == {
        "StatefulSet/inquest"
    }


def test_it_can_do_without_agents_a_volume_and_a_private_authority():
    objects = render({"agent": {"enabled": False}, "server": {"persistence": {"enabled": False}}, **OWN_TLS})
    assert not [name for name in objects if "agent" in name or name == "Secret/inquest-tls"]
    assert "volumeClaimTemplates" not in objects["StatefulSet/inquest"]["spec"]
    assert {"name": "state", "emptyDir": {}} in pod_of(objects["StatefulSet/inquest"])["volumes"]
    public = render({"tls": {"secretName": "certificate", "caKey": ""}, "serviceMonitor": {"enabled": True}})
    assert "ca.crt" not in json.dumps(public)


def test_the_monitors_find_their_services_and_label_agents_by_node(everything):
    for monitor in of_kind(everything, "ServiceMonitor"):
        wanted = monitor["spec"]["selector"]["matchLabels"].items()
        (service,) = (one for one in of_kind(everything, "Service") if wanted <= one["metadata"]["labels"].items())
        assert monitor["spec"]["endpoints"][0]["port"] == service["spec"]["ports"][0]["name"]
        assert monitor["metadata"]["labels"]["release"] == "prometheus"
    assert everything["ServiceMonitor/inquest-agent"]["spec"]["endpoints"][0]["relabelings"][0]["targetLabel"] == "node"


def test_the_certificate_holds_for_each_name_that_the_server_goes_by(tmp_path):
    values = {"tls": {"extraHosts": ["a.example.com", "2001:db8::1"]}, "agent": {"serverUrl": "https://192.0.2.1:443"}}
    files = render(values, "gpu", "ops")["Secret/inquest-gpu-tls"]["data"]
    assert set(files) == {"ca.crt", "tls.crt", "tls.key"}
    for name, data in files.items():
        (tmp_path / name).write_bytes(base64.b64decode(data))

    def holds(kind, name):
        command = ["openssl", "verify", "-x509_strict", "-CAfile", "ca.crt", f"-verify_{kind}", name, "tls.crt"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0

    assert all(holds("hostname", name) for name in ("inquest-gpu.ops.svc", "localhost", "a.example.com"))
    assert all(holds("ip", address) for address in ("127.0.0.1", "192.0.2.1", "2001:db8::1"))
    assert not holds("hostname", "b.example.com")


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ({"replicas": 2}, "replicas"),
        ({"agent": {"nodeselector": {}}}, "nodeselector"),
        ({"acting": {"fix": "false"}}, "acting.fix"),
        ({"acting": {"retryNamespaces": ["*"]}}, "retryNamespaces"),
        ({"rbac": {"ownerKinds": [{"apiGroup": "", "resources": ["secrets"]}]}}, "apiGroup"),
        ({"image": {"repository": "example.com/inquest:1"}}, "image.repository"),
        ({"agent": {"serverUrl": "http://inquest:9876"}}, "agent.serverUrl"),
        ({"server": {"tokens": [{"secretName": "a", "token": "in-the-clear-in-the-values"}]}}, "token"),
        ({"server": {"persistence": {"size": "20"}}}, "size"),
        ({"s3": {"bucket": "evidence"}}, "s3.url"),
        ({"series": {"writeUrl": "https://mimir.example.com/push"}}, "series.url"),
        ({"server": {"replicas": 2}, "s3": STORES["s3"]}, "needs postgres.secretName and s3.url"),
        ({"server": {"replicas": 2}, "postgres": STORES["postgres"]}, "needs postgres.secretName and s3.url"),
        ({"server": {"settings": {"serve": {"listen": ":80"}}}}, "server.settings.serve.listen is set by the chart"),
        ({"agent": {"settings": {"server.url": "https://a"}}}, "agent.settings.server.url is set by the chart"),
        ({"tls": {"caKey": ""}}, "tls.caKey"),
    ],
)
def test_a_wrong_value_is_refused_by_name(values, named):
    done = helm("template", CHART, values=values)
    assert done.returncode == 1
    # Releases of Helm part a value's path by dots or by slashes.
    assert re.search(named, done.stderr), done.stderr


def test_the_schema_and_the_readme_have_each_value():
    schema, readme = json.loads((CHART / "values.schema.json").read_text()), (CHART / "README.md").read_text()
    for section, values in yaml.safe_load((CHART / "values.yaml").read_text()).items():
        assert schema["properties"][section]["additionalProperties"] is False
        assert set(schema["properties"][section]["properties"]) == set(values)
        assert [key for key in values if not re.search(rf"`({section}\.|\.)?{key}[`.]", readme)] == []
