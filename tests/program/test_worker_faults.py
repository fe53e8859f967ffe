"""A compiler worker that is missing, dies or hangs, and hosts that treat their children roughly."""

import os
import signal
from pathlib import Path

import programs
import pytest
from programs import VALUE, build, build_info, evaluate, failed_log, fails_with, result, status, with_proxy
from proxy_compiler import set_fault

import harness


def suffer_faults(folder):
    logs = {}
    for number, fault in enumerate(("kill", "exit", "nonsense", "half a reply")):
        set_fault(folder, fault)
        logs[fault] = failed_log(VALUE % number)
        set_fault(folder, "")
        assert evaluate(number) == number
    return logs


def test_a_dying_worker_fails_one_build_with_the_cause(tmp_path):
    logs = with_proxy(suffer_faults, tmp_path)
    assert "signal 9" in logs["kill"]
    assert "status 7" in logs["exit"]
    assert "malformed" in logs["nonsense"]
    assert "before it answered" in logs["half a reply"]


def suffer_hang(folder):
    set_fault(folder, "hang")
    return failed_log(VALUE % 1), programs.workers()


def test_a_stuck_worker_is_killed(tmp_path):
    log, left = with_proxy(suffer_hang, tmp_path, WEFTCL_BUILD_TIMEOUT=1)
    assert "timed out after 1 s" in log
    assert not left


def test_a_missing_worker_is_named(tmp_path):
    log = harness.call_fresh(failed_log, VALUE % 1, env={"WEFTCL_COMPILER": tmp_path / "gone"})
    assert f"{tmp_path}/gone: No such file" in log


def suffer_at_launch(folder):
    built = build(VALUE % 4 + "kernel void other(global int *o) { o[get_global_id(0)] = 5; }")
    set_fault(folder, "kill when vectorizing")
    assert result(built) == 4
    retry_log = build_info(built, "LOG")
    set_fault(folder, "kill")
    with fails_with(status.OUT_OF_RESOURCES):
        result(built, "other")
    set_fault(folder, "")
    assert result(built, "other") == 5
    return retry_log, build_info(built, "LOG")


def test_a_crash_in_a_vectorized_kernel_retries_at_width_1(tmp_path):
    retry_log, final_log = with_proxy(suffer_at_launch, tmp_path, WEFTCL_WIDTH=None)
    assert "signal 9" in retry_log
    assert "kernel k could not be vectorized; retrying at width 1" in retry_log
    assert "cannot compile kernel other" in final_log


def kill_workers():
    victims = programs.workers()
    assert victims
    for victim in victims:
        os.kill(victim, signal.SIGKILL)
        programs.wait_until(lambda victim=victim: not programs.is_running(victim))
    return victims


def be_a_rough_host():
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    built = build(VALUE % 1)
    for victim in kill_workers():
        os.waitpid(victim, 0)
    assert result(built) == 1

    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    kill_workers()
    assert evaluate(2) == 2

    # The number of the worker's channel comes to mean another file, which the library must leave alone.
    (channel,) = (number for number in range(3, 64) if Path(f"/proc/self/fd/{number}").is_socket())
    reader, writer = os.pipe()
    os.dup2(writer, channel)
    assert evaluate(3) == 3
    os.write(channel, b"mine")
    assert os.read(reader, 100) == b"mine"


def test_the_host_may_kill_and_reap_idle_workers_and_close_their_channels(tmp_path):
    harness.call_fresh(be_a_rough_host, env={"WEFTCL_CACHE_DIR": tmp_path})


def fork_and_build():
    inherited = build(VALUE % 1)
    (parents,) = programs.workers()
    child = os.fork()
    if not child:
        os._exit(0 if (result(inherited), evaluate(2)) == (1, 2) and programs.workers() else 1)
    assert os.waitpid(child, 0)[1] == 0
    assert evaluate(3) == 3
    assert programs.workers() == [parents]


def test_a_forked_child_gets_its_own_worker(tmp_path):
    harness.call_fresh(fork_and_build, env={"WEFTCL_CACHE_DIR": tmp_path})


def test_no_worker_outlives_a_killed_parent(tmp_path):
    code = "import os, programs; programs.evaluate(1); print(*programs.workers(), flush=True); os.kill(os.getpid(), 9)"
    worker = int(harness.run_python(code, env={"WEFTCL_CACHE_DIR": tmp_path}, check=False).stdout)
    programs.wait_until(lambda: not programs.is_running(worker))


def exhaust_worker():
    import resource

    evaluate(1)
    (worker,) = programs.workers()
    with open(f"/proc/{worker}/statm") as statm:
        limit = int(statm.read().split()[0]) * resource.getpagesize() + (20 << 20)
    resource.prlimit(worker, resource.RLIMIT_AS, (limit, limit))
    log = failed_log(" " * (200 << 20) + VALUE % 2)
    assert evaluate(3) == 3
    return log


@pytest.mark.skipif(harness.SANITIZED, reason="ASan cannot run in a capped address space")
def test_a_worker_that_runs_out_of_memory_says_so(tmp_path):
    assert "out of memory" in harness.call_fresh(exhaust_worker, env={"WEFTCL_CACHE_DIR": tmp_path})


def build_with_a_stopped_worker():
    evaluate(1)
    (worker,) = programs.workers()
    os.kill(worker, signal.SIGSTOP)
    # On a busy machine the worker can answer a request before the signal has reached all of its threads.
    assert os.WIFSTOPPED(os.waitpid(worker, os.WUNTRACED)[1])
    return failed_log(VALUE % 2), evaluate(2)


def test_a_worker_that_makes_no_progress_is_replaced_long_before_the_timeout(tmp_path):
    log, value = harness.call_fresh(build_with_a_stopped_worker, env={"WEFTCL_CACHE_DIR": tmp_path})
    assert ("the compiler is stuck" in log, value) == (True, 2)
