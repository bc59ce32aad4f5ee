"""gRPC with the kubelet. Protocol buffers are encoded by hand, by field number."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc

KUBELET = Path("/var/lib/kubelet")


def varint(number):
    out = bytearray()
    while number > 127:
        out.append(number & 127 | 128)
        number >>= 7
    return bytes(out) + bytes([number])


def encode(*fields):
    """Encodes (field number, int | str | bytes) pairs."""
    out = b""
    for number, value in fields:
        if isinstance(value, int):
            out += varint(number << 3) + varint(value)
        else:
            data = value.encode() if isinstance(value, str) else value
            out += varint(number << 3 | 2) + varint(len(data)) + data
    return out


def repeated(data, wanted):
    """Returns every length-delimited value of one field."""
    position, found = 0, []

    def read_varint():
        nonlocal position
        value = shift = 0
        while True:
            byte = data[position]
            position += 1
            value |= (byte & 127) << shift
            shift += 7
            if byte < 128:
                return value

    while position < len(data):
        key, value = read_varint(), read_varint()  # these messages have wire types 0 and 2 only
        if key & 7 == 2:
            if key >> 3 == wanted:
                found.append(data[position : position + value])
            position += value
    return found


def text(data, number):
    return b"".join(repeated(data, number)).decode()


def serve(socket, services):
    """Serves {service: {method: handler}} on a Unix socket; messages are raw bytes."""
    socket.parent.mkdir(parents=True, exist_ok=True)
    socket.unlink(missing_ok=True)
    server = grpc.server(
        ThreadPoolExecutor(16),
        [grpc.method_handlers_generic_handler(name, methods) for name, methods in services.items()],
    )
    server.add_insecure_port(f"unix:{socket}")
    server.start()
    return server


def call(socket, method, request):
    with grpc.insecure_channel(f"unix:{socket}", [("grpc.default_authority", "localhost")]) as channel:
        return channel.unary_unary(method)(request, timeout=5)


unary = grpc.unary_unary_rpc_method_handler
stream = grpc.unary_stream_rpc_method_handler
