"""Shared virtual memory, from coarse-grained buffers to the host's own memory with atomics."""

import time

import numpy as np
import pyopencl as cl

from harness import build


def test_kernel_follows_pointers_through_the_hosts_heap(run_kernel):
    source = """typedef struct node { global struct node *next; long value; } node;
    kernel void k(global long *sums, global node *nodes) {
        long sum = 0;
        for (global node *n = nodes + get_global_id(0); n; n = n->next) sum += n->value;
        sums[get_global_id(0)] = sum;
    }"""
    nodes = np.zeros((50, 2), np.int64)
    nodes[1:, 0] = nodes.ctypes.data + 16 * np.arange(49)
    nodes[:, 1] = np.arange(50)
    sums = np.zeros(50, np.int64)
    run_kernel(source, sums, cl.SVM(nodes), options="-cl-std=CL2.0")
    assert np.array_equal(sums, np.arange(50).cumsum())


def test_coarse_grained_fill_copy_and_map(queue):
    first, second = (cl.SVM(cl.csvm_empty(queue.context, 300_000, np.int32)) for _ in range(2))
    cl.enqueue_svm_memfill(queue, first, np.int32(41))
    cl.enqueue_copy(queue, second, first)
    cl.enqueue_svm_migrate_mem(queue, [second], 0)
    with second.map_ro(queue) as array:
        assert (array == 41).all()


def test_host_and_running_kernel_take_turns_through_atomics(queue):
    source = """kernel void k(global atomic_int *turn) {
        for (int mine = 1; mine < 6; mine += 2) {
            while (atomic_load_explicit(turn, memory_order_acquire, memory_scope_all_svm_devices) != mine) {}
            atomic_store_explicit(turn, mine + 1, memory_order_release, memory_scope_all_svm_devices);
        }
    }"""
    flags = cl.svm_mem_flags.SVM_FINE_GRAIN_BUFFER | cl.svm_mem_flags.SVM_ATOMICS
    turn = cl.svm_empty(queue.context, flags, 1, np.int32)
    kernel = cl.Kernel(build(source, "-cl-std=CL2.0"), "k")
    # Again, because a kernel that is known to be short must still not run inside the call that enqueues it.
    for _ in range(3):
        turn[0] = 0
        event = kernel(queue, (1,), None, cl.SVM(turn))
        queue.flush()
        deadline = time.monotonic() + 60
        for mine in range(0, 6, 2):
            while turn[0] != mine:
                assert time.monotonic() < deadline
                time.sleep(0.001)
            turn[0] = mine + 1
        event.wait()
        assert turn[0] == 6
