"""What other users of the machine can reach."""

import os
import sys

from fake_node import FakeNode, require, wait_for
from program import KEY_ERROR_LOG, diagnose, refusal
from recorded import Recorded
from served import Server

NOBODY = 65534


def test_state_and_bundles_are_their_owners_alone_under_any_umask(tmp_path):
    node = FakeNode(tmp_path)
    usual = os.umask(0)
    try:
        diagnose("-", "--bundle", tmp_path / "b.tar.gz", stdin=KEY_ERROR_LOG)
        Recorded(tmp_path).shell("true", "--no-resources")
        node.check()
        with Server(tmp_path) as server:
            private = [tmp_path / "b.tar.gz", node.state / "runs", node.state / "nodes", server.state / "server"]
    finally:
        os.umask(usual)
    assert [path.stat().st_mode & 0o077 for path in private] == [0] * 4


def test_the_server_refuses_a_folder_that_others_can_write(tmp_path):
    (tmp_path / "server").mkdir()
    (tmp_path / "server").chmod(0o777)
    said = refusal("serve", "--listen", "127.0.0.1:0", env={"INQUEST_STATE_DIR": str(tmp_path)})
    assert "another user owns it, or can write to it" in said


def test_the_recorder_hears_no_other_user(tmp_path):
    require(os.geteuid() == 0, "it takes root to become another user")
    client = f"""
import os, socket
for user in 0, {NOBODY}:
    os.setuid(user)
    client = socket.socket(socket.AF_UNIX)
    client.connect("\\0" + os.environ["INQUEST_RUN_SOCKET"])
    print(bool(client.recv(1000)))
"""
    assert Recorded(tmp_path).run("-q", "--no-resources", "--", sys.executable, "-c", client).stdout == b"True\nFalse\n"


def test_root_sets_aside_a_spool_folder_that_another_user_made(tmp_path):
    require(os.geteuid() == 0, "it takes root to own a folder as another user")
    node = FakeNode(tmp_path)
    taken = node.state / "spool/nodes"
    taken.mkdir(parents=True)
    os.chown(taken, NOBODY, NOBODY)
    node.run("hook")
    wait_for(lambda: (taken / "gpu01/check.json").exists())
    assert taken.stat().st_uid == 0
    assert [(path.stat().st_uid, os.listdir(path)) for path in taken.parent.glob("nodes.taken-*")] == [(NOBODY, [])]


def test_a_result_file_that_another_group_can_write_is_not_believed(tmp_path):
    require(os.geteuid() == 0, "it takes root to give a file to another group")
    node, result = FakeNode(tmp_path), tmp_path / "result"
    node.configure(f"check: {{site: [{{name: burn, file: {result}}}]}}")
    result.write_text("FAIL")
    os.chown(result, 0, NOBODY)
    for mode, status in ((0o644, "fault"), (0o664, "could_not_look")):
        result.chmod(mode)
        assert node.check()[1][0].startswith(f"{status} site.burn")
