"""`inquest fix --ticket` on a node with stand-in GPUs."""

import tarfile

from fake_node import XID_79, XID_119, FakeNode
from program import diagnose

GPU_LOST = 15


def write_ticket(node, folder):
    return node.run("fix", f"node/{node.name}", "--ticket", folder)


def test_a_ticket_names_a_gpu_that_no_longer_answers_and_no_host_or_user(tmp_path):
    node = FakeNode(tmp_path / "node", "acme-train07")
    assert node.check() == (0, [])
    node.kernel(XID_119, XID_79.replace("2a", "3a").replace("79,", "13,"), XID_79)
    node.driver({"1.handle_error": GPU_LOST})
    assert node.run("fix", f"node/{node.name}", "--force", "--reason", "alice saw smoke", "--apply").returncode == 0
    done = write_ticket(node, tmp_path / "out")
    assert done.returncode == 0 and b"out/ticket.md" in done.stdout + done.stderr

    ticket = (tmp_path / "out/ticket.md").read_text()
    for row in (
        "| Serial number | 1652410000701 |",
        "| UUID | GPU-10000701-2222-3333-4444-555555555555 |",
        "| PCI address | 0000:2a:00.0 |",
        "| Model | NVIDIA H100 |",
        "| Driver | 570.86.15 |",
        "UTC | Xid 119 on 0000:2a:00.0: Timeout",
        "UTC | Xid 79 on 0000:2a:00.0: GPU has fallen off the bus. |",
        "UTC | Done on its node: drain |",
        "- How earlier runs on it ended",
    ):
        assert ticket.count(row) == 1, ticket
    assert "Xid 13" not in ticket and "python" not in ticket
    with tarfile.open(tmp_path / "out/evidence.tar.gz") as bundle:
        evidence = "".join(entry.name + bundle.extractfile(entry).read().decode() for entry in bundle if entry.isfile())
    assert "Xid" in evidence and not any(name in ticket + evidence for name in ("acme", "alice"))
    assert diagnose(tmp_path / "out/evidence.tar.gz")["verdict"]["device"]["pci"] == "0000:2a:00.0"


def test_an_unknown_serial_is_said_and_a_healthy_node_gets_no_ticket(tmp_path):
    node = FakeNode(tmp_path / "node")
    node.driver({"1.serial_error": 3})
    done = write_ticket(node, tmp_path / "out")
    assert done.returncode != 0 and b"no hardware fault" in done.stderr and not (tmp_path / "out").exists()
    node.driver({"1.serial_error": 3, "1.remap_failed": 1})
    write_ticket(node, tmp_path / "out")
    ticket = (tmp_path / "out/ticket.md").read_text()
    for row in ("| Serial number | unknown |", "| Row remapping failed | 1 |", "None in what could be read"):
        assert row in ticket
