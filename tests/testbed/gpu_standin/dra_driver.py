"""A DRA driver, with or without the stream of health."""

import time

from .node import log
from .slices import DRIVER, RESOURCE_API, SlicePublisher
from .wire import KUBELET, encode, repeated, serve, stream, text, unary

RESEND_SECONDS = 5
CDI_STYLES = {
    "claim": ["claim={uid}-{device}"],  # NVIDIA, current
    "device": ["device={device}"],  # NVIDIA 25.8
    "common": ["gpu=common", "gpu={uid}-{device}"],  # AMD, TPU
    "none": [],
}


class DraDriver:
    def __init__(self, node, reports_health):
        self.node, self.reports_health = node, reports_health
        self.slices, self.servers, self.registered = SlicePublisher(node), [], False

    def start(self):
        endpoint = KUBELET / "plugins" / DRIVER / "dra.sock"
        services = {
            "k8s.io.kubelet.pkg.apis.dra.v1.DRAPlugin": {
                "NodePrepareResources": unary(self.prepare),
                "NodeUnprepareResources": unary(self.unprepare),
            }
        }
        info = encode((1, "DRAPlugin"), (2, DRIVER), (3, str(endpoint)), (4, "v1.DRAPlugin"))
        if self.reports_health:
            services["v1alpha1.DRAResourceHealth"] = {"NodeWatchResources": stream(self.watch)}
            info += encode((4, "v1alpha1.DRAResourceHealth"))
        registration = {
            "pluginregistration.Registration": {
                "GetInfo": unary(lambda *_: info),
                "NotifyRegistrationStatus": unary(self.notified),
            }
        }
        self.servers = [
            serve(endpoint, services),
            serve(KUBELET / "plugins_registry" / f"{DRIVER}-reg.sock", registration),
        ]

    def notified(self, request, _):
        error = text(request, 2)
        log("registration:", error or "accepted")
        self.registered = not error
        return b""

    def prepare_claim(self, namespace, name, uid):
        path = f"{RESOURCE_API}/namespaces/{namespace}/resourceclaims/{name}"
        claim = self.node.api("GET", path)
        results = [r for r in claim["status"]["allocation"]["devices"]["results"] if r["driver"] == DRIVER]
        cdi_names = CDI_STYLES.get(claim["metadata"].get("annotations", {}).get("testbed/cdi", "claim"))
        if cdi_names is None:
            return encode((2, f"annotation testbed/cdi must be one of: {', '.join(CDI_STYLES)}"))
        log("prepare", f"{namespace}/{name}", *(result["device"] for result in results))
        gpus = self.node.gpus()
        for result in results:
            if result["device"] not in gpus:
                return encode((2, f"requested device is not allocatable: {result['device']}"))
        if self.reports_health:  # NVIDIA's driver does not write status.devices either
            self.node.apply(
                path + "/status",
                {
                    "apiVersion": "resource.k8s.io/v1",
                    "kind": "ResourceClaim",
                    "status": {
                        "devices": [
                            {
                                "driver": DRIVER,
                                "pool": result["pool"],
                                "device": result["device"],
                                "data": {"uuid": self.node.uuid(result["device"])},
                            }
                            for result in results
                        ]
                    },
                },
            )
        return encode(
            *(
                (
                    1,
                    encode(
                        (1, result["request"]),
                        (2, result["pool"]),
                        (3, result["device"]),
                        *((4, f"k8s.{DRIVER}/" + cdi.format(uid=uid, device=result["device"])) for cdi in cdi_names),
                    ),
                )
                for result in results
            )
        )

    def prepare(self, request, _):
        return encode(
            *(
                (
                    1,
                    encode(
                        (1, text(claim, 2)), (2, self.prepare_claim(text(claim, 1), text(claim, 3), text(claim, 2)))
                    ),
                )
                for claim in repeated(request, 1)
            )
        )

    def unprepare(self, request, _):
        claims = repeated(request, 1)
        log("unprepare", *(f"{text(claim, 1)}/{text(claim, 3)}" for claim in claims))
        return encode(*((1, encode((1, text(claim, 2)), (2, b""))) for claim in claims))

    def watch(self, _, context):
        codes = {"Unknown": 0, "Healthy": 1}
        for gpus in self.node.changes(context, RESEND_SECONDS):
            yield encode(
                *(
                    (
                        1,
                        encode(
                            (1, encode((1, self.node.name), (2, name))),
                            (2, codes.get(state, 2)),
                            (3, int(time.time())),
                            (5, detail),
                        ),
                    )
                    for name, (state, detail) in gpus.items()
                    if state != "Silent"
                )
            )

    def sync(self):
        if not self.servers:
            self.start()
        if self.registered:
            self.slices.sync()
