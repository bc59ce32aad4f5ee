"""What the logging calls record."""

import pytest
from conda_tools import need, tools_python


def test_outside_a_run_the_calls_do_nothing(job):
    done = job.script("""
        with inquest.phase("data"):
            inquest.log_metrics(1, loss=1)
        inquest.log_checkpoint("/ckpt")
        inquest.finish()
        assert threading.active_count() == 1
    """)
    assert (done.stderr, job.state.exists()) == ("", False)


def test_a_bad_value_costs_only_itself_and_one_warning(job):
    done = job.script("""
        class Unreadable:
            def __float__(self):
                raise RuntimeError("no")

        inquest.init()
        inquest.log_metrics("first", text="1.5", many=[1, 2], odd=Unreadable(), huge=10**400, none=None, good=2)
        inquest.log_metrics(float("nan"), **{"\\ud800": 1, "long" * 50_000: 1})
        inquest.log_checkpoint(None)
        inquest.log_metrics(5, **{"val/loss": 3})
    """)
    ranges = job.ranges()
    assert (ranges["app.good"], ranges["app.val/loss"]) == ((2, 2), (3, 3))
    assert not {"app.text", "app.many", "app.odd", "app.huge", "app.none"} & ranges.keys()
    assert done.stderr == "inquest: text is not recorded: a str is not a number\n"


def test_the_first_step_is_kept_however_fast_the_next_ones_come(job):
    job.script("""
        inquest.init()
        for step in range(3, 50):
            inquest.log_metrics(step, loss=2.0)
    """)
    assert (job.report()["run"]["first_step"], job.report()["run"]["last_step"]) == (3, 49)


def test_a_loss_that_is_not_finite(job):
    job.script("""
        inquest.init()
        for step, loss in enumerate([2.0, 1.0] + [float("nan")] * 5):
            inquest.log_metrics(step, loss=loss)
    """)
    assert (job.ranges()["loss"], job.report()["verdict"]["cause"]) == ((1, 2), "numerical")


def test_a_nested_phase_is_not_its_outer_ones_time(job):
    job.script("""
        inquest.init()
        with contextlib.suppress(KeyError), inquest.phase("compute"):
            time.sleep(0.05)
            with inquest.phase("sync"):
                time.sleep(0.5)
            raise KeyError(1)
    """)
    ranges = job.ranges()
    assert 0.05 <= ranges["phase.compute"][0] < 0.5 <= ranges["phase.sync"][0]


def test_another_threads_phase_is_not_nested(job):
    job.script("""
        def load():
            with inquest.phase("data"):
                time.sleep(0.2)

        inquest.init()
        with inquest.phase("compute"):
            loader = threading.Thread(target=load)
            loader.start()
            loader.join()
    """)
    assert job.ranges()["phase.compute"][0] >= 0.2


def test_tensors_are_taken_as_they_were_and_hold_no_graph(job):
    need("torch", "numpy")
    code = """
        import numpy, torch, weakref

        inquest.init()
        weights = torch.ones(1, requires_grad=True)
        loss, total, array = weights.sum() * 2, torch.tensor([3.0]).bfloat16(), numpy.array([4.0])
        inquest.log_metrics(torch.tensor(7), loss=loss, total=total, array=array, scalar=numpy.float32(5))
        total += 1
        array += 1
        alive = weakref.ref(loss)
        del loss
        assert alive() is None
    """
    done = job.script(code, python=tools_python())
    ranges = job.ranges()
    assert [ranges[name][0] for name in ("loss", "app.total", "app.array", "app.scalar")] == [2, 3, 4, 5]
    assert (job.report()["run"]["last_step"], done.stderr) == (7, "")


@pytest.mark.parametrize(("seconds", "losses"), [(0.4, (2, 2)), (600, None)])
def test_a_cuda_tensor_is_read_once_it_has_arrived(job, seconds, losses):
    job.script(f"""
        import types

        class OnGpu:
            is_cuda = True
            detach = reshape = lambda self, *_: self

        class Pinned:
            def __init__(self, shape, value, **options):
                self.value = value

            def copy_(self, source, non_blocking):
                assert non_blocking
                self.arrival = time.monotonic() + {seconds}

            def __float__(self):
                return 2.0 if time.monotonic() > self.arrival else self.value

        cuda = types.SimpleNamespace(is_current_stream_capturing=lambda: False)
        sys.modules["torch"] = types.SimpleNamespace(full=Pinned, float64=None, cuda=cuda)
        inquest.init()
        inquest.log_metrics(7, loss=OnGpu())
    """)
    assert (job.ranges().get("loss"), job.report()["run"]["last_step"]) == (losses, 7)
