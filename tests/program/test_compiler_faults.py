"""A compiler that is missing, dies or hangs, and hosts that treat their children roughly."""

import contextlib
import ctypes
import fcntl
import os
import shutil
import signal
import termios
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import programs
import pytest
from programs import VALUE, build, build_info, evaluate, failed_log, fails_with, result, status, with_proxy
from proxy_compiler import set_fault

import harness

pytestmark = pytest.mark.usefixtures("no_background_compiles")


def suffer_faults(folder):
    logs = {}
    for number, fault in enumerate(("kill", "exit", "nonsense", "half a reply")):
        set_fault(folder, fault)
        logs[fault] = failed_log(VALUE % number)
        set_fault(folder, "")
        assert evaluate(number) == number
    return logs


def test_a_dying_compiler_fails_one_build_with_the_cause(tmp_path):
    logs = with_proxy(suffer_faults, tmp_path)
    assert "signal 9" in logs["kill"]
    assert "status 7" in logs["exit"]
    assert "malformed" in logs["nonsense"]
    assert "before it answered" in logs["half a reply"]


def suffer_hang(folder):
    set_fault(folder, "hang")
    return failed_log(VALUE % 1), programs.compilers()


def test_a_stuck_compiler_is_killed(tmp_path):
    log, left = with_proxy(suffer_hang, tmp_path, WEFTCL_BUILD_TIMEOUT=1)
    assert "the compiler is stuck" in log
    assert not left


def suffer_spin(folder):
    set_fault(folder, "spin")
    return failed_log(VALUE % 1), programs.compilers()


def test_the_time_limit_counts_processor_time(tmp_path):
    log, left = with_proxy(suffer_spin, tmp_path, WEFTCL_BUILD_TIMEOUT=1)
    assert "timed out after 1 s of processor time" in log
    assert not left


def test_a_missing_compiler_is_named(tmp_path):
    log = harness.call_fresh(failed_log, VALUE % 1, env={"WEFTCL_COMPILER": tmp_path / "gone"})
    assert f"{tmp_path}/gone: No such file" in log


def suffer_at_launch(folder):
    built = build(VALUE % 4 + "kernel void other(global int *o) { o[get_global_id(0)] = 5; }")
    set_fault(folder, "kill when vectorizing")
    with pytest.raises(AssertionError, match="the launch wrote to the build log"):
        result(built)
    assert result(built) == 4
    retry_log = build_info(built, "LOG")
    set_fault(folder, "kill")
    with fails_with(status.OUT_OF_RESOURCES):
        result(built, "other")
    set_fault(folder, "")
    assert result(built, "other") == 5
    return retry_log, build_info(built, "LOG")


def test_a_crash_in_a_vectorized_kernel_retries_at_width_1(tmp_path):
    retry_log, final_log = with_proxy(suffer_at_launch, tmp_path, WEFTCL_WIDTH=None, WEFTCL_VERIFY=None)
    assert "signal 9" in retry_log
    assert "kernel k could not be vectorized; retrying at width 1" in retry_log
    assert "cannot compile kernel other" in final_log


def kill_compilers():
    victims = programs.compilers()
    assert victims
    for victim in victims:
        os.kill(victim, signal.SIGKILL)
        programs.wait_until(lambda victim=victim: not programs.is_running(victim))
    return victims


def freeze(compiler):
    os.kill(compiler, signal.SIGSTOP)
    # On a busy machine the compiler can answer a request before the signal has reached all of its threads.
    threads = os.listdir(f"/proc/{compiler}/task")
    programs.wait_until(lambda: all("State:\tT" in programs.process_status(thread) for thread in threads))


def channels():
    return [number for number in range(3, 64) if Path(f"/proc/self/fd/{number}").is_socket()]


def be_a_rough_host():
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    built = build(VALUE % 1)
    kill_compilers()
    assert result(built) == 1

    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    kill_compilers()
    assert evaluate(2) == 2

    # The number of a channel comes to mean another file, which the library must leave alone.
    for which in (0, 1):
        channel = channels()[which]
        reader, writer = os.pipe()
        os.dup2(writer, channel)
        assert evaluate(3 + which) == 3 + which
        os.write(channel, b"mine")
        assert os.read(reader, 100) == b"mine"


def test_the_host_may_kill_idle_compilers_and_close_their_channels(tmp_path):
    harness.call_fresh(be_a_rough_host, env={"WEFTCL_CACHE_DIR": tmp_path})


def fork_and_build():
    inherited = build(VALUE % 1)
    (parents,) = programs.compilers()
    child = os.fork()
    if not child:
        os._exit(0 if (result(inherited), evaluate(2)) == (1, 2) and set(programs.compilers()) > {parents} else 1)
    assert os.waitpid(child, 0)[1] == 0
    assert evaluate(3) == 3
    programs.wait_until(lambda: programs.compilers() == [parents])


def test_a_forked_child_gets_its_own_compiler(tmp_path):
    harness.call_fresh(fork_and_build, env={"WEFTCL_CACHE_DIR": tmp_path})


def fork_during_a_compile():
    kernel = programs.cl.Kernel(built := build(VALUE % 7), "k")
    kernel.set_args(out := programs.cl.Buffer(harness.context(), 0, 256))
    (compiler,) = programs.compilers()
    freeze(compiler)
    # Through ctypes, which lets go of the interpreter's lock.
    handles = ctypes.c_void_p(harness.queue().int_ptr), ctypes.c_void_p(kernel.int_ptr)
    enqueue = ctypes.CDLL("libOpenCL.so.1").clEnqueueNDRangeKernel
    thread = threading.Thread(target=enqueue, args=(*handles, 1, None, (ctypes.c_size_t * 1)(64), None, 0, None, None))
    thread.start()
    programs.wait_until(lambda: any(any(fcntl.ioctl(channel, termios.TIOCOUTQ, bytes(4))) for channel in channels()))

    child = os.fork()
    if not child:
        signal.alarm(100)
        os._exit(0 if result(built) == 7 else 1)
    os.kill(compiler, signal.SIGCONT)
    assert os.waitpid(child, 0)[1] == 0
    thread.join()
    programs.cl.enqueue_copy(harness.queue(), values := np.zeros(64, np.int32), out)
    assert (values == 7).all()


def test_a_child_forked_while_a_kernel_is_being_compiled_can_launch_it(tmp_path):
    harness.call_fresh(fork_during_a_compile, env={"WEFTCL_CACHE_DIR": tmp_path})


def die_with_a_frozen_compiler():
    evaluate(1)
    (compiler,) = programs.compilers()
    freeze(compiler)
    print(compiler, programs.parent_of(compiler), flush=True)
    os.kill(os.getpid(), signal.SIGKILL)


def test_no_compiler_outlives_a_killed_host(tmp_path):
    code = "import test_compiler_faults; test_compiler_faults.die_with_a_frozen_compiler()"
    compiler, keeper = map(
        int, harness.run_python(code, env={"WEFTCL_CACHE_DIR": tmp_path}, check=False).stdout.split()
    )
    programs.wait_until(lambda: not programs.is_running(compiler) and not programs.is_running(keeper))


def build_and_wait_for_children():
    signals = []
    signal.signal(signal.SIGCHLD, lambda *_: signals.append(1))
    assert evaluate(1) == 1
    with pytest.raises(ChildProcessError):
        os.waitpid(-1, os.WNOHANG)
    assert programs.compilers()
    programs.cl.unload_platform_compiler(harness.device().platform)
    assert not programs.compilers() and not signals


def test_the_host_sees_no_child_that_it_did_not_start(tmp_path):
    harness.call_fresh(build_and_wait_for_children, env={"WEFTCL_CACHE_DIR": tmp_path})


def adopt_orphans_and_wait():
    set_child_subreaper = 36
    assert ctypes.CDLL(None).prctl(set_child_subreaper, 1, 0, 0, 0) == 0
    signal.alarm(200)
    for value in (1, 2):
        assert evaluate(value) == value
        with pytest.raises(ChildProcessError):
            while True:
                os.wait()


def test_waiting_for_all_children_ends_in_a_host_that_adopts_orphans(tmp_path):
    harness.call_fresh(adopt_orphans_and_wait, env={"WEFTCL_CACHE_DIR": tmp_path})


def test_a_missing_keeper_is_named(tmp_path):
    env = {"OCL_ICD_VENDORS": shutil.copy(harness.built("libweftcl"), tmp_path), "WEFTCL_CACHE": 0}
    assert "weftcl/weftcl-keeper: No such file" in harness.call_fresh(failed_log, VALUE % 1, env=env)


def exhaust_compiler():
    import resource

    evaluate(1)
    (compiler,) = programs.compilers()
    with open(f"/proc/{compiler}/statm") as statm:
        limit = int(statm.read().split()[0]) * resource.getpagesize() + (20 << 20)
    resource.prlimit(compiler, resource.RLIMIT_AS, (limit, limit))
    log = failed_log(" " * (200 << 20) + VALUE % 2)
    assert evaluate(3) == 3
    return log


@pytest.mark.skipif(harness.SANITIZED, reason="ASan cannot run in a capped address space")
def test_a_compiler_that_runs_out_of_memory_says_so(tmp_path):
    assert "out of memory" in harness.call_fresh(exhaust_compiler, env={"WEFTCL_CACHE_DIR": tmp_path})


def build_with_a_stopped_compiler():
    evaluate(1)
    (compiler,) = programs.compilers()
    freeze(compiler)
    return failed_log(VALUE % 2), evaluate(2)


def test_a_compiler_that_makes_no_progress_is_replaced_long_before_the_timeout(tmp_path):
    log, value = harness.call_fresh(build_with_a_stopped_compiler, env={"WEFTCL_CACHE_DIR": tmp_path})
    assert ("the compiler is stuck" in log, value) == (True, 2)


def fork_during_a_build(folder):
    set_fault(folder, "hang")
    unbuilt = programs.program(VALUE % 7)
    parents_build = ThreadPoolExecutor().submit(unbuilt._build, b"")
    programs.wait_until(lambda: programs.build_info(unbuilt, "STATUS") == programs.BUILD_IN_PROGRESS)
    if child := os.fork():
        status = os.waitpid(child, 0)[1]
        # Python aborts if a call of PyOpenCL's returns while it shuts down, so the build must end first.
        for compiler in programs.compilers():
            with contextlib.suppress(ProcessLookupError):
                os.kill(compiler, signal.SIGKILL)
        parents_build.exception(timeout=60)
        return status
    set_fault(folder, "")
    status = programs.build_info(unbuilt, "STATUS")
    unbuilt._build(b"")
    os._exit(0 if (status, programs.result(unbuilt)) == (programs.BUILD_NONE, 7) else 1)


def test_a_child_can_build_a_program_that_its_parent_was_building_at_the_fork(tmp_path):
    assert with_proxy(fork_during_a_build, tmp_path) == 0
