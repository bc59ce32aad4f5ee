"""A stand-in for Kubernetes' API server, with one failed pod. Its fields are written from the API's source."""

import json
import time

from kube_cluster import LAUNCH_FAILURE
from program import diagnose
from served import stand_in

FAILED_AT = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - 60))
CDI = "k8s.gpu.nvidia.com/claim=c1-gpu-1"


class Api:
    def __init__(self, minor, version="v1", health=None, taints=(), extended=False):
        self.minor, self.group, self.obstacles = minor, f"resource.k8s.io/{version}", []
        # By plural, in place of the usual items.
        self.lists = {}
        status = {
            "name": "trainer",
            "state": {"terminated": {"exitCode": 1, "reason": "Error", "finishedAt": FAILED_AT}},
        }
        metadata = {"name": "train", "namespace": "default", "uid": "u1", "resourceVersion": "100"}
        spec = {
            "nodeName": "ip-10-0-0-1.ec2.internal",
            "containers": [{"name": "trainer", "resources": {"claims": [{"name": "gpu"}]}}],
        }
        statuses = {"resourceClaimStatuses": [{"name": "gpu", "resourceClaimName": "train-gpu-x"}]}
        if extended:
            spec["containers"][0]["resources"] = {"limits": {"nvidia.com/gpu": "1"}}
            statuses = {"extendedResourceClaimStatus": {"resourceClaimName": "train-gpu-x"}}
        else:
            spec["resourceClaims"] = [{"name": "gpu", "resourceClaimTemplateName": "gpu"}]
        self.pod = {
            "metadata": metadata,
            "spec": spec,
            "status": {"phase": "Failed", "containerStatuses": [status], **statuses},
        }
        alive = {"name": "trainer", "state": {"running": {}}}
        if health:
            alive["allocatedResourcesStatus"] = [{"name": "claim:gpu", "resources": [{"resourceID": CDI, **health}]}]
        self.past_pod = {
            **self.pod,
            "metadata": metadata | {"resourceVersion": "90"},
            "status": {"phase": "Running", "containerStatuses": [alive], **statuses},
        }
        result = {"request": "gpu/large", "driver": "gpu.nvidia.com", "pool": "p", "device": "gpu-1", "shareID": "s"}
        allocation = {
            "reservedFor": [{"resource": "pods", "uid": "u1"}],
            "allocation": {"devices": {"results": [result]}},
        }
        self.claim = {"metadata": {"name": "train-gpu-x", "namespace": "default", "uid": "c1"}, "status": allocation}
        devices = [
            {
                "attributes": {"uuid": {"string": f"GPU-{n}"}, "numaNodes": {"ints": [0, 1]}},
                "taints": taints if n else [],
            }
            for n in range(2)
        ]
        devices = [
            {"name": f"gpu-{n}", **({"basic": one} if version == "v1beta1" else one)} for n, one in enumerate(devices)
        ]
        pool = {"name": "p", "generation": 1, "resourceSliceCount": 1}
        self.slice = {
            "metadata": {"name": "s"},
            "spec": {"driver": "gpu.nvidia.com", "nodeName": spec["nodeName"], "pool": pool, "devices": devices},
        }

    def answer(self, call):
        def resources(*names):
            return {
                "resources": [
                    {"name": kind.lower() + "s", "kind": kind, "namespaced": kind != "ResourceSlice"} for kind in names
                ]
            }

        if self.obstacles and self.obstacles[0][0] in call.path:
            return self.obstacles.pop(0)[1]
        if (plural := call.route.rsplit("/", 1)[1]) in self.lists:
            return 200, {"items": self.lists[plural]}
        is_past = call.query.get("resourceVersionMatch") == "Exact"
        page = (
            {"items": [self.slice]} if call.query.get("continue") else {"items": [], "metadata": {"continue": "next"}}
        )
        return 200, {
            "/version": {"gitVersion": f"v1.{self.minor}.0-eks-1"},
            "/api": {"versions": ["v1"]},
            "/apis": {"groups": [{"name": "resource.k8s.io", "versions": [{"version": self.group.split("/")[1]}]}]},
            "/api/v1": resources("Pod"),
            f"/apis/{self.group}": resources("ResourceClaim", "ResourceSlice"),
            "/api/v1/namespaces/default/pods/train": self.pod,
            "/api/v1/namespaces/default/pods/train/log": f"{FAILED_AT} {LAUNCH_FAILURE}\n".encode(),
            "/api/v1/namespaces/default/pods": {
                "items": [self.past_pod] if is_past and int(call.query["resourceVersion"]) >= 90 else []
            },
            f"/apis/{self.group}/namespaces/default/resourceclaims": {"items": [self.claim] if is_past else []},
            f"/apis/{self.group}/resourceslices": page,
        }.get(call.route, {"items": []})


def kubeconfig_for(folder, server, user=None, **cluster):
    """Gives the variables that name it."""
    config = {
        "current-context": "c",
        "clusters": [{"name": "c", "cluster": {"server": server, **cluster}}],
        "users": [{"name": "u", "user": user or {}}],
        "contexts": [{"name": "c", "context": {"cluster": "c", "user": "u"}}],
    }
    (folder / "config").write_text(json.dumps(config))
    return {"KUBECONFIG": str(folder / "config")}


def ask(folder, api, command=diagnose, *first, **variables):
    with stand_in(api.answer) as service:
        return command(*first, "pod/train", env=kubeconfig_for(folder, service.url) | variables)
