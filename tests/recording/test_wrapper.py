"""A command cannot tell that `inquest run` stands before it, and nothing that befalls the recording harms it."""

import fcntl
import os
import pty
import random
import resource
import signal
import struct
import subprocess
import sys
import termios
import time
from pathlib import Path

import pytest
from fake_node import wait_for

COUNTS_SIGNALS = """
import signal, sys, time
seen = []
signal.signal(int(sys.argv[1]), lambda *_: seen.append(1))
print("ready", flush=True)
while not seen: time.sleep(0.01)
time.sleep(0.6)
print("got", len(seen))
"""


def recorder_of(wrapper):
    def is_it(stat):
        try:
            name, rest = stat.read_text().rsplit(")", 1)
        except OSError:
            return False
        return name.endswith("(run-recorder") and int(rest.split()[1]) == wrapper.pid

    return int(wait_for(lambda: next(filter(is_it, Path("/proc").glob("[0-9]*/stat")), None)).parent.name)


def start_on_terminal(recorded, slave, program):
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), slave)
    session = {"start_new_session": True, "preexec_fn": lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0)}
    return recorded.start("-q", sys.executable, "-c", program, **session, **streams)


def test_bytes_and_arguments_pass_unchanged(recorded):
    data = random.Random(1).randbytes(3_000_000)
    done = recorded.run(
        "-q", "--", "sh", "-c", 'cat; printf "%s|" "$@" >&2', "-", "", "a b", "--name", "-q", stdin=data
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, data, b"|a b|--name|-q|")


def test_two_streams_to_one_file_keep_their_order(recorded):
    script = "for n in $(seq 500); do echo $n; echo $n >&2; done"
    wrapper = recorded.start("-q", "sh", "-c", script, stderr=subprocess.STDOUT)
    assert wrapper.communicate(timeout=60)[0].split() == [str(n // 2).encode() for n in range(2, 1002)]


@pytest.mark.parametrize(
    ("script", "status", "cause", "state"),
    [
        ("exit 0", 0, "healthy", "succeeded"),
        ("exit 2", 2, "no_evidence", "failed"),
        ("kill -SEGV $$", -signal.SIGSEGV, "exception", "failed"),
        ("kill -KILL $$", -signal.SIGKILL, "killed", "failed"),
        ("exit 137", 137, "killed", "failed"),
        ("kill -INT $$", -signal.SIGINT, "cancelled", "cancelled"),
        (
            "echo 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB'; exit 1",
            1,
            "gpu_oom",
            "failed",
        ),
    ],
)
def test_the_status_or_signal_is_the_commands(recorded, script, status, cause, state):
    done = recorded.shell(script)
    report = recorded.report()
    assert (done.returncode, report["verdict"]["cause"], report["run"]["state"]) == (status, cause, state)
    assert (report["verdict"]["title"].encode() in done.stderr) == (state == "failed")


def test_a_shells_statuses_and_its_own(recorded, tmp_path):
    assert recorded.run("--", "no-such-program").returncode == 127
    assert recorded.run("--", tmp_path).returncode == 126
    for arguments, why in [
        ((), "name the command"),
        (("--param", "lr", "--", "true"), "not KEY=VALUE"),
        (("--on-stall", "panic", "--", "true"), "report, dump, kill"),
        (("--stall-after", "soon", "--", "true"), "not a time"),
        (("--no-such-flag", "--", "true"), "--no-such-flag"),
    ]:
        done = recorded.run(*arguments)
        assert done.returncode == 125 and why in done.stderr.decode()


def test_it_inherits_the_same_descriptors_and_signal_settings(recorded):
    script = "grep -E '^Sig(Blk|Ign)' /proc/self/status; ls /proc/self/fd"

    def prepare():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])
        os.close(0)

    bare = subprocess.run(["sh", "-c", script], preexec_fn=prepare, capture_output=True, timeout=60)
    assert recorded.start("sh", "-c", script, preexec_fn=prepare).communicate(timeout=60)[0] == bare.stdout


@pytest.mark.parametrize("send", [os.kill, os.killpg])
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGUSR1])
def test_a_signal_arrives_once_however_it_was_sent(recorded, send, number):
    wrapper = recorded.start("--", sys.executable, "-c", COUNTS_SIGNALS, int(number), start_new_session=True)
    assert wrapper.stdout.readline() == b"ready\n"
    send(wrapper.pid, number)
    assert (wrapper.communicate(timeout=60)[0], wrapper.returncode) == (b"got 1\n", 0)


def test_a_terminal_stays_a_terminal(recorded):
    program = """
import os, signal, sys, time
seen = []
signal.signal(signal.SIGINT, lambda *_: seen.append(1))
print([os.isatty(n) for n in range(3)], tuple(os.get_terminal_size()), input(), flush=True)
while not seen or os.get_terminal_size().columns != 99: time.sleep(0.01)
time.sleep(0.4)
print("interrupts", len(seen))
"""
    master, slave = pty.openpty()
    fcntl.ioctl(master, termios.TIOCSWINSZ, struct.pack("4H", 30, 77, 0, 0))
    wrapper = start_on_terminal(recorded, slave, program)
    os.close(slave)

    def read_until(text):
        shown = b""
        while text not in shown:
            shown += os.read(master, 4096)
        return shown

    os.write(master, b"typed\n")
    assert read_until(b") typed\r\n").endswith(b"[True, True, True] (77, 30) typed\r\n")
    fcntl.ioctl(master, termios.TIOCSWINSZ, struct.pack("4H", 30, 99, 0, 0))
    os.write(master, b"\x03")
    assert b"interrupts 1" in read_until(b"\r\n") and wrapper.wait(60) == 0
    os.close(master)


def test_a_reader_that_leaves_gives_sigpipe(recorded):
    wrapper = recorded.start("-q", "yes")
    wrapper.stdout.readline()
    wrapper.stdout.close()
    assert wrapper.wait(60) == -signal.SIGPIPE


def test_what_the_command_leaves_running_is_not_waited_for_and_can_still_write(recorded, tmp_path):
    wrapper = recorded.start("-q", "sh", "-c", f"(until [ -e {tmp_path}/go ]; do sleep 0.1; done; echo late) &")
    assert wrapper.wait(60) == 0
    (tmp_path / "go").touch()
    assert wrapper.stdout.read() == b"late\n"


@pytest.mark.parametrize("variables", [{"INQUEST_STATE_DIR": "/dev/null/state"}, {"INQUEST_CONFIG": "/absent.yaml"}])
def test_without_storage_or_settings_the_command_runs_on(recorded, variables):
    done = recorded.shell("seq 500000; exit 7", env=variables)
    assert (done.returncode, len(done.stdout.split())) == (7, 500_000)
    assert done.stderr.startswith(b"inquest: this run is not recorded, and goes on: /")


def test_a_full_disk_costs_only_the_recording(recorded):
    done = recorded.shell("seq 500000", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)))
    assert (done.returncode, len(done.stdout.split())) == (0, 500_000)
    assert done.stderr.count(b"the recording is incomplete") == 1
    assert recorded.report()["run"]["state"] == "succeeded"


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
def test_a_recorder_that_dies_or_hangs_does_not_hold_the_command(recorded, number):
    wrapper = recorded.start("sh", "-c", "echo ready; read go; seq 2000000; read go", stdin=subprocess.PIPE)
    wrapper.stdout.readline()
    recorder = recorder_of(wrapper)
    os.kill(recorder, number)
    os.write(wrapper.stdin.fileno(), b"\n")
    assert next(line for line in wrapper.stdout if line == b"2000000\n")
    if number == signal.SIGSTOP:
        os.kill(recorder, signal.SIGCONT)
    wrapper.communicate(b"\n", timeout=60)
    assert wrapper.returncode == 0


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_a_killed_run_keeps_all_but_its_last_seconds(recorded, send):
    script = "echo $$; n=0; while :; do n=$((n + 1)); echo step $n loss 2.5; sleep 0.1; done"
    wrapper = recorded.start("--interval", "200ms", "sh", "-c", script, start_new_session=True)
    command = Path("/proc") / wrapper.stdout.readline().decode().strip()
    next(line for line in wrapper.stdout if line.startswith(b"step 30 "))
    send(wrapper.pid, signal.SIGKILL)
    wrapper.communicate(timeout=60)
    wait_for(lambda: not command.exists() and recorded.report()["run"]["state"] == "failed")
    report = recorded.report()
    assert report["verdict"]["cause"] == "killed" and report["run"]["last_step"] >= 28
    assert max(recorded.series("step")[0]["values"]) >= 15 and len(recorded.series("memory")[0]["values"]) >= 5


def test_a_stall_is_reported_and_only_kill_ends_it(recorded):
    steps = "for n in 1 2 3; do echo step $n loss 2; sleep 0.05; done"
    paused = recorded.shell(f"{steps}; sleep 3; echo step 4 loss 2", "--stall-after", "500ms")
    assert paused.returncode == 0 and b"since step 3" in paused.stderr
    assert recorded.report()["verdict"]["cause"] == "healthy"

    hung = recorded.shell(f"{steps}; sleep 100", "--stall-after", "500ms", "--on-stall", "kill")
    verdict = recorded.report()["verdict"]
    assert (hung.returncode, verdict["cause"], verdict["rank"]) == (-signal.SIGTERM, "stalled", None)
    assert "sleep" in next(text for source, text in recorded.saved().items() if source.endswith("stacks.txt"))


@pytest.mark.parametrize(
    "script",
    [
        "sleep 4",
        "for n in 1 2 3; do echo step $n; sleep 0.05; done; for n in $(seq 20); do echo still saving; sleep 0.2; done",
    ],
)
def test_a_run_without_steps_or_that_still_prints_is_never_killed(recorded, script):
    assert recorded.shell(script, "--stall-after", "1s", "--on-stall", "kill").returncode == 0


STEPS = "for n in $(seq {}); do echo step $n loss 2; sleep 0.1; done"
KILL = ("--stall-after", "1s", "--on-stall", "kill")


def test_the_last_words_of_a_job_that_is_ended_do_not_undo_its_stall(recorded):
    farewell = "for n in $(seq 10); do echo shutting down; sleep 0.2; done; exit 1"
    recorded.shell(f"trap '{farewell}' TERM; {STEPS.format(3)}; sleep 100 & wait", *KILL)
    assert recorded.report()["verdict"]["cause"] == "stalled"


def test_a_rank_that_falls_silent_lives_while_another_makes_progress(recorded):
    wrappers = [
        recorded.start(*KILL, "sh", "-c", script, env={"INQUEST_RUN_ID": "one", "LOCAL_RANK": "0", "RANK": str(rank)})
        for rank, script in enumerate((STEPS.format(4) + "; sleep 5", STEPS.format(50)))
    ]
    assert [wrapper.communicate(timeout=60) and wrapper.returncode for wrapper in wrappers] == [0, 0]


def test_a_run_that_waits_for_its_reader_or_resumes_in_time_is_not_killed(recorded):
    held = recorded.start(*KILL, "sh", "-c", STEPS.format(4) + "; seq 900000")
    resumes = recorded.start(
        *KILL, "sh", "-c", STEPS.format(4) + "; read go; " + STEPS.format(35), stdin=subprocess.PIPE
    )
    assert b"No progress" in resumes.stderr.readline()
    resumes.communicate(b"\n", timeout=60)
    time.sleep(1)
    held.communicate(timeout=60)
    assert (held.returncode, resumes.returncode) == (0, 0)


def test_output_that_cannot_be_written_is_no_success(recorded):
    with open("/dev/full", "w") as full:
        wrapper = recorded.start("-q", "echo", "result", stdout=full)
    assert b"No space left" in wrapper.communicate(timeout=60)[1] and wrapper.returncode == 1


def test_last_words_that_come_through_a_filter_are_recorded(recorded):
    recorded.run("bash", "-c", "exec > >(sleep 0.2; cat) 2>&1; echo 'KeyError: 5'; exit 1")
    assert recorded.report()["verdict"]["title"] == "KeyError"


@pytest.mark.parametrize("reads", [0, 2])
def test_a_program_that_sets_its_modes_on_its_output_gets_its_keys(recorded, reads):
    program = f"import os, tty; tty.setcbreak(1); print('ready', flush=True); exit(os.read({reads}, 1)[0])"
    master, slave = pty.openpty()
    modes = termios.tcgetattr(slave)
    wrapper = start_on_terminal(recorded, slave, program)
    wait_for(lambda: termios.tcgetattr(master) != modes)
    os.write(master, b"q")
    assert (wrapper.wait(60), termios.tcgetattr(master)) == (ord("q"), modes)
    os.close(master)
    os.close(slave)
