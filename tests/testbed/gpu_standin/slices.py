"""A node's ResourceSlice, and a node that has nothing else."""

import time

DRIVER = "gpu.nvidia.com"
RESOURCE_API = "/apis/resource.k8s.io/v1"


class SlicePublisher:
    def __init__(self, node):
        self.node, self.published, self.checked_at = node, None, 0

    def device(self, name, state, detail):
        bus = 0x1A + 0x10 * int(name.split("-")[1])
        device = {
            "name": name,
            "capacity": {"memory": {"value": "81559Mi"}},
            "attributes": {
                "type": {"string": "gpu"},
                "uuid": {"string": self.node.uuid(name)},
                "productName": {"string": "NVIDIA H100 80GB HBM3"},
                "brand": {"string": "Nvidia"},
                "architecture": {"string": "Hopper"},
                "cudaComputeCapability": {"version": "9.0.0"},
                "driverVersion": {"version": "580.95.5"},
                "cudaDriverVersion": {"version": "13.0.0"},
                "resource.kubernetes.io/pciBusID": {"string": f"0000:{bus:02x}:00.0"},
                "resource.kubernetes.io/pcieRoot": {"string": f"pci0000:{bus - 3:02x}"},
            },
        }
        if state == "Xid":
            device["taints"] = [{"key": f"{DRIVER}/xid", "value": detail or "79", "effect": "NoSchedule"}]
        if state == "Lost":
            device["taints"] = [{"key": f"{DRIVER}/gpu-lost", "effect": "NoSchedule"}]
        return device

    def sync(self):
        """Publishes on a change, and again when the slice is gone: kubelets delete slices."""
        node = self.node
        devices = [self.device(name, *status) for name, status in node.gpus().items()]
        if devices == self.published and time.monotonic() - self.checked_at < 2:
            return
        slices = f"{RESOURCE_API}/resourceslices"
        existing = node.api("GET", f"{slices}?fieldSelector=spec.nodeName={node.name},spec.driver={DRIVER}")["items"]
        self.checked_at = time.monotonic()
        if existing and devices == self.published:
            return
        if existing:
            body = existing[0]
            body["spec"]["devices"] = devices
            body["spec"]["pool"]["generation"] += 1
            node.api("PUT", f"{slices}/{body['metadata']['name']}", body)
        else:
            uid = node.api("GET", f"/api/v1/nodes/{node.name}")["metadata"]["uid"]
            node.api(
                "POST",
                slices,
                {
                    "metadata": {
                        "generateName": f"{node.name}-{DRIVER}-",
                        "ownerReferences": [
                            {"apiVersion": "v1", "kind": "Node", "name": node.name, "uid": uid, "controller": True}
                        ],
                    },
                    "spec": {
                        "driver": DRIVER,
                        "nodeName": node.name,
                        "devices": devices,
                        "pool": {"name": node.name, "generation": 1, "resourceSliceCount": 1},
                    },
                },
            )
        self.published = devices


class ApiOnlyNode:
    """Keeps a Node object Ready, with a ResourceSlice, and no kubelet behind it."""

    def __init__(self, node):
        self.node, self.slices, self.renewed_at = node, SlicePublisher(node), None

    def sync(self):
        node = self.node
        if self.renewed_at is None or time.monotonic() - self.renewed_at > 10:
            head = {
                "apiVersion": "v1",
                "kind": "Node",
                "metadata": {
                    "name": node.name,
                    "labels": {"kubernetes.io/hostname": node.name, "nvidia.com/gpu.present": "true"},
                },
            }
            size = {"cpu": "128", "memory": "1024Gi", "pods": "110"}
            node.apply(f"/api/v1/nodes/{node.name}", head)
            node.apply(
                f"/api/v1/nodes/{node.name}/status",
                {
                    **head,
                    "status": {
                        "capacity": size,
                        "allocatable": size,
                        "conditions": [
                            {
                                "type": "Ready",
                                "status": "True",
                                "reason": "KubeletReady",
                                "lastHeartbeatTime": time.strftime("%FT%TZ", time.gmtime()),
                            }
                        ],
                    },
                },
            )
            self.renewed_at = time.monotonic()
        self.slices.sync()
