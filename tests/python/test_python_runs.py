"""Starting, joining and ending a run."""

import pytest
from program import BINARY


def test_a_script_records_its_own_run(job):
    done = job.script("""
        run = inquest.init(project="llm", name="-first try")
        for step in range(1, 6):
            inquest.log_metrics(step, loss=1 / step)
        inquest.log_checkpoint(pathlib.Path("/ckpt/4"), step=4)
        print(run.id)
    """)
    row, report = job.row(), job.report()
    assert (row["id"], row["project"], row["name"], done.stderr) == (done.stdout.strip(), "llm", "-first try", "")
    run = report["run"]
    assert (run["state"], run["last_step"], run["last_loss"]) == ("succeeded", 5, 0.2)
    assert (run["checkpoint"]["path"], run["checkpoint"]["step"]) == ("/ckpt/4", 4)


def test_nested_config_is_flattened(job):
    job.script("""
        import argparse, dataclasses

        @dataclasses.dataclass
        class Model:
            layers: int = 12

        inquest.init(config=argparse.Namespace(batch_size=8, model=Model(), data={"set": {"name": "c4"}, 1: [2]}))
    """)
    assert job.params() == {"batch_size": "8", "model.layers": "12", "data.set.name": "c4", "data.1": "[2]"}


def test_a_huge_config_that_holds_itself_is_cut(job):
    done = job.script("""
        config = {f"key{number}": "é" * 5000 for number in range(1000)}
        config["self"] = config
        inquest.init(config=config)
    """)
    assert "key0" in job.params() and "the config is too large" in done.stderr


@pytest.mark.parametrize(
    ("ending", "state", "cause"),
    [
        ("sys.exit()", "succeeded", "healthy"),
        ("sys.exit(3)", "failed", "no_evidence"),
        ("raise KeyError('labels')", "failed", "exception"),
        ("sys.excepthook = lambda *_: None\nraise KeyError('labels')", "failed", "exception"),
        ("try: {}['labels']\nexcept KeyError: sys.exit(1)", "failed", "exception"),
        ("try: {}['labels']\nfinally: inquest.finish()", "failed", "exception"),
        ("try: {}['labels']\nexcept KeyError: pass", "succeeded", "healthy"),
        ("with run: raise SystemExit(3)", "failed", "no_evidence"),
        ("os.killpg(0, signal.SIGINT); time.sleep(60)", "cancelled", "cancelled"),
        ("os.kill(os.getpid(), signal.SIGKILL)", "failed", "killed"),
    ],
)
def test_how_it_ended(job, ending, state, cause):
    job.script(f"run = inquest.init()\n{ending}", check=False)
    report = job.report()
    assert (report["run"]["state"], report["verdict"]["cause"]) == (state, cause)


def test_the_exit_status_and_traceback_are_the_scripts_own(job):
    assert job.script("inquest.init(); sys.exit(3)", check=False).returncode == 3
    done = job.script("inquest.init(); raise KeyError('labels')", check=False)
    assert (done.returncode, done.stderr.count("Traceback")) == (1, 1)


def test_a_second_init_finishes_the_first_run(job):
    job.script("""
        original_exit = sys.exit
        first = inquest.init(name="first")
        inquest.log_metrics(1, loss=1)
        with inquest.init(name="second"):
            first.finish()
            inquest.log_metrics(2, loss=1)
        inquest.log_metrics(3, loss=1)
        assert sys.exit is original_exit and "INQUEST_RUN_ID" not in os.environ
    """)
    runs = {row["name"]: job.report(row["id"])["run"] for row in job.listed()}
    assert {name: (run["state"], run["last_step"]) for name, run in runs.items()} == {
        "first": ("succeeded", 1),
        "second": ("succeeded", 2),
    }


def test_under_the_wrapper_it_joins_with_or_without_init(job):
    job.script(
        """
        inquest.log_metrics(1, loss=4)
        run = inquest.init(project="llm", config={"batch_size": 8})
        assert run.id == os.environ["INQUEST_RUN_ID"]
        inquest.log_metrics(2, loss=3)
        """,
        wrapper=[BINARY, "run", "--"],
    )
    assert (job.row()["project"], job.params(), job.ranges()["loss"]) == ("llm", {"batch_size": "8"}, (3, 4))


def test_a_rank_on_another_node_records_into_the_same_run(job):
    env = {"INQUEST_RUN_ID": "far-away", "INQUEST_RUN_SOCKET": f"inquest-test-{job.folder}"[:100]}
    done = job.script("inquest.init(); inquest.log_metrics(7)", **env)
    assert (job.row()["id"], job.report()["run"]["last_step"], done.stderr) == ("far-away", 7, "")


def test_resources_can_be_left_out(job):
    job.script("inquest.init(collect_resources=False); inquest.log_metrics(1, loss=1)")
    assert job.ranges().keys() == {"step", "loss"} and "turned off" in job.absent()["resources"]


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_a_child_logs_into_its_parents_run_and_does_not_end_it(job, method):
    done = job.script(f"""
        def work():
            inquest.log_metrics(child=2)

        if __name__ == "__main__":
            inquest.init()
            child = multiprocessing.get_context("{method}").Process(target=work)
            child.start()
            child.join()
            inquest.log_metrics(9, loss=1)
    """)
    assert (job.ranges()["app.child"], job.report()["run"]["last_step"]) == ((2, 2), 9)
    assert "inquest:" not in done.stderr


@pytest.mark.parametrize("leaving", ["sys.exit(1)", "run.finish(); sys.exit()", "raise KeyError(1)"])
def test_a_forked_child_repeats_nothing_and_ends_nothing(job, leaving):
    job.script(f"""
        run = inquest.init()
        inquest.log_checkpoint("/ckpt/1", 1)
        if os.fork() == 0:
            inquest.log_metrics(child=1)
            {leaving}
        os.wait()
        inquest.log_metrics(9, loss=1)
    """)
    run = job.report()["run"]
    assert (run["state"], run["last_step"], len(job.marks("checkpoint"))) == ("succeeded", 9, 1)


def test_a_forked_child_does_not_keep_the_recorder_alive(job):
    job.script("""
        run = inquest.init()
        released, release = os.pipe()
        if os.fork() == 0:
            os.close(release)
            os.read(released, 1)
            os._exit(0)
        run.finish()
        assert inquest.diagnose()["run"]["state"] == "succeeded"
    """)


FIND_RECORDER = 'recorder = int(pathlib.Path(f"/proc/self/task/{os.getpid()}/children").read_text())'


def warnings_of(job, steps=3, before="", between="", after="", **env):
    code = f"""
        run = inquest.init()
        {before}
        for step in range({steps}):
            with inquest.phase("compute"):
                inquest.log_metrics(step, loss=1.0)
            {between}
        inquest.finish()
        {after}
    """
    done = job.script(code, PYTHONWARNINGS="error::UserWarning", **env)
    return done.stderr.splitlines()


@pytest.mark.parametrize("binary", ["/no/such/inquest", "/bin/false", "/bin/echo"])
def test_without_a_recorder_training_goes_on(job, binary):
    (warning,) = warnings_of(job, after="assert run.id is None", INQUEST_BINARY=binary)
    assert warning.startswith("inquest: this run is not recorded: ")


def test_when_the_recorder_dies_training_goes_on(job):
    before = f"{FIND_RECORDER}; signal.signal(signal.SIGPIPE, signal.SIG_DFL); os.kill(recorder, signal.SIGKILL)"
    (warning,) = warnings_of(job, before=before, between="time.sleep(0.15)")
    assert warning.startswith("inquest: lost the recorder")


def test_when_the_recorder_hangs_training_goes_on_in_bounded_memory(job):
    before = f"{FIND_RECORDER}; os.kill(recorder, signal.SIGSTOP)"
    # Not ru_maxrss, which starts at the size of the process that forked this one.
    peak = "int(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    after = f"os.kill(recorder, signal.SIGKILL); assert {peak} < 100_000"
    (warning,) = warnings_of(job, steps=200_000, before=before, after=after)
    assert warning.endswith("it does not answer")
