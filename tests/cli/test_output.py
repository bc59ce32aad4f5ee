import os
import pty
import subprocess

from program import BINARY, ECC_LOG, ENVIRONMENT, KEY_ERROR_LOG, ROOT, diagnose, refusal, run, write_files

SWEEP = ROOT / "examples" / "sweep"


def on_a_terminal(stream, env, wait_for_output=False):
    """What `diagnose -` writes to a terminal on that stream. The input can be held back until it has written something."""
    ours, theirs = pty.openpty()
    streams = {"stdout": subprocess.DEVNULL, stream: theirs}
    with subprocess.Popen(
        [BINARY, "diagnose", "-"], stdin=subprocess.PIPE, env={**ENVIRONMENT, **env}, **streams
    ) as process:
        shown = os.read(ours, 65536) if wait_for_output else b""
        process.communicate(ECC_LOG, timeout=60)
    os.write(theirs, b".")
    shown += os.read(ours, 65536)
    os.close(ours)
    os.close(theirs)
    return shown


def test_colour_is_for_a_terminal_that_wants_it():
    assert b"\x1b[1;31mHARDWARE" in on_a_terminal("stdout", {})
    plain = on_a_terminal("stdout", {"NO_COLOR": "1"})
    assert b"HARDWARE" in plain and b"\x1b" not in plain
    assert run("diagnose", "-", stdin=ECC_LOG).stdout.startswith(b"HARDWARE  ")


def test_a_long_scan_shows_progress_on_stderr():
    assert on_a_terminal("stderr", {}, wait_for_output=True).startswith(b"\rReading ")


def test_escape_sequences_in_a_log_or_its_name_never_reach_the_terminal(tmp_path):
    name = tmp_path / "a\x1b[2J.log"
    name.write_bytes(KEY_ERROR_LOG.replace(b"1\n", b"\x1b]0;title\x07\xc2\x9b2J\x0e\n"))
    for form in "text", "markdown", "json":
        output = run("diagnose", "--verbose", "--format", form, name).stdout
        assert b"KeyError" in output and not any(
            control in output for control in [b"\x1b", b"\x07", b"\xc2\x9b", b"\x0e"]
        )
    assert "\x1b" not in refusal("diagnose", "absent\x1b[2J")


def test_a_sweep_gives_a_table_by_cause_and_run_opens_one():
    table = run("diagnose", SWEEP).stdout.decode()
    assert table.startswith("4 runs, of which 3 failed\n\napplication/gpu_oom  2 runs\n")
    assert "| application/numerical | 5120_1 |" in run("diagnose", "--format", "markdown", SWEEP).stdout.decode()
    assert diagnose(SWEEP)["schema"] == "inquest.reports/v1"
    assert diagnose(SWEEP, "--run", "5120_1")["verdict"]["cause"] == "numerical"
    assert "5120_0, 5120_1" in refusal("diagnose", SWEEP, "--run", "9")


def test_fail_on_sets_the_exit_status():
    assert run("diagnose", "--fail-on", "platform,hardware", "-", stdin=ECC_LOG).returncode == 1
    assert run("diagnose", "--fail-on", "hardware", "-", stdin=KEY_ERROR_LOG).returncode == 0
    assert run("diagnose", "--fail-on", "application", SWEEP).returncode == 1
    assert "unknown domain 'gpu'" in refusal("diagnose", "--fail-on", "gpu", SWEEP)


def test_a_flag_beats_a_variable_which_beats_the_local_zone():
    def failure_time(*flags, **env):
        return diagnose(*flags, "-", stdin=b"2026-07-01 12:00:00 ERROR KeyError: 1\n", env={"TZ": "Asia/Tokyo", **env})[
            "verdict"
        ]["time"]

    assert failure_time() == "2026-07-01T03:00:00Z"
    assert failure_time(INQUEST_TIMEZONE="Europe/Paris") == "2026-07-01T10:00:00Z"
    assert failure_time("--timezone=-05:30", INQUEST_TIMEZONE="Europe/Paris") == "2026-07-01T17:30:00Z"
    assert "unknown time zone 'Mars'" in refusal("diagnose", "--timezone", "Mars", SWEEP)


def test_usage():
    for command in [], ["diagnose"], ["explain"], ["rules"]:
        done = run(*command, "--help")
        assert done.returncode == 0 and b"Examples:\n  inquest " in done.stdout
    assert "diagnose" in refusal()
    assert "--bogus" in refusal("diagnose", "--bogus", SWEEP)
    assert "unknown format 'xml'" in refusal("diagnose", "--format", "xml", SWEEP)


def test_a_target_may_be_named_like_a_command(tmp_path):
    write_files(tmp_path, {"report/train.log": KEY_ERROR_LOG})
    assert diagnose("report", cwd=tmp_path)["verdict"]["cause"] == "exception"


def test_a_hooks_bad_usage_fails_nothing_also_after_a_flag():
    done = run("--config", "/dev/null", "hook", "--bogus")
    assert done.returncode == 0 and b"--bogus" in done.stderr


def test_a_result_that_cannot_be_written_is_an_error():
    with open("/dev/full", "wb") as full:
        done = subprocess.run([BINARY, "diagnose", SWEEP], stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (2, b"inquest: cannot write the result to stdout\n")
