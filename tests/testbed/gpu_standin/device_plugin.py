"""A device plugin for nvidia.com/gpu."""

from .node import log
from .wire import KUBELET, call, encode, repeated, serve, stream, unary


class DevicePlugin:
    SOCKET = KUBELET / "device-plugins" / "nvidia-gpu.sock"

    def __init__(self, node):
        self.node, self.server, self.registered = node, None, False

    def list_and_watch(self, _, context):
        for gpus in self.node.changes(context, float("inf")):
            yield encode(
                *(
                    (
                        1,
                        encode(
                            (1, self.node.uuid(name)), (2, "Healthy" if state in ("Healthy", "Silent") else "Unhealthy")
                        ),
                    )
                    for name, (state, _) in gpus.items()
                )
            )

    def allocate(self, request, _):
        id_lists = [b",".join(repeated(container, 1)) for container in repeated(request, 1)]
        log("allocate", *(ids.decode() for ids in id_lists))
        return encode(*((1, encode((1, encode((1, "NVIDIA_VISIBLE_DEVICES"), (2, ids))))) for ids in id_lists))

    def sync(self):
        kubelet = self.SOCKET.with_name("kubelet.sock")
        if not kubelet.exists():
            return
        if not self.server or not self.SOCKET.exists():  # a starting kubelet empties the directory
            if self.server:
                self.server.stop(0).wait()
            self.registered = False
            self.server = serve(
                self.SOCKET,
                {
                    "v1beta1.DevicePlugin": {
                        "GetDevicePluginOptions": unary(lambda *_: b""),
                        "ListAndWatch": stream(self.list_and_watch),
                        "Allocate": unary(self.allocate),
                    }
                },
            )
        if not self.registered:
            call(
                kubelet,
                "/v1beta1.Registration/Register",
                encode((1, "v1beta1"), (2, self.SOCKET.name), (3, "nvidia.com/gpu")),
            )
            self.registered = True
            log("registration: accepted")
