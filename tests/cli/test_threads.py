"""Work that is spread over threads gives what one thread gives. ThreadSanitizer runs these."""

import os

from program import diagnose, write_files

STEPS = b"".join(b"[rank%d]: step %d loss 2.0741 grad_norm 0.4\n" % (line % 64, line // 64) for line in range(40_000))
RETRY = b"[rank1]: NCCL WARN Call to connect returned Connection refused, retrying\n"
ECC = b"[rank3]: RuntimeError: CUDA error: uncorrectable ECC error encountered\n"


def on_one_core():
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


def test_a_log_of_many_batches(tmp_path):
    (log := tmp_path / "train.log").write_bytes((STEPS + RETRY) * 6 + ECC)
    report = diagnose(log)
    assert (report["verdict"]["cause"], report["verdict"]["rank"]) == ("gpu_memory", 3)
    assert report == diagnose(log, preexec_fn=on_one_core)


def test_the_logs_of_many_ranks(tmp_path):
    logs = {f"rank_{rank}.log": b"step 7 loss 2.0\n" * 200 + (ECC if rank == 3 else RETRY) for rank in range(32)}
    report = diagnose(write_files(tmp_path, logs))
    assert (report["verdict"]["cause"], report["verdict"]["rank"]) == ("gpu_memory", 3)
    assert report == diagnose(tmp_path, preexec_fn=on_one_core)
