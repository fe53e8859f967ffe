"""SPV_INTEL_function_pointers."""

import numpy as np
import pytest
from spirv_text import build, module

import harness

DOUBLE, SQUARE, OF_ANOTHER_TYPE, NEST = range(4)


def called(choices, values, chooser=None, caller=None):
    chooser = chooser or build(module("function_pointers"))
    pointers, values = np.zeros(len(choices), np.uint64), np.array(values, np.uint32)
    harness.run_kernel(chooser, np.array(choices, np.uint32), pointers, name="choose")
    harness.run_kernel(caller or chooser, values, pointers, name="call")
    return values.tolist()


def test_each_work_item_calls_what_another_kernel_stored():
    choices = [SQUARE if i % 3 else DOUBLE for i in range(37)]
    assert called(choices, range(37)) == [i * i if i % 3 else 2 * i for i in range(37)]


def test_a_pointer_means_the_same_in_a_program_from_the_binary():
    cl = harness.opencl()
    first = build(module("function_pointers"))
    second = cl._cl._Program(harness.context(), [harness.device()], first.get_info(cl.program_info.BINARIES))
    second._build(b"")
    assert called([SQUARE, DOUBLE], [5, 5], first, second) == [25, 10]


def test_a_function_may_call_itself_through_a_pointer():
    assert called([NEST] * 20, range(20)) == [100 * i for i in range(20)]


@pytest.mark.parametrize(
    ("choice", "value", "message"),
    [
        (OF_ANOTHER_TYPE, 0, "it points to no function of this program and type"),
        (NEST, 10**6, "its recursion is too deep for the stack"),
    ],
)
def test_a_call_that_cannot_be_made_fails_the_launch_and_the_host_lives(choice, value, message, capfd):
    cl = harness.opencl()
    program = build(module("function_pointers"))
    pointers = np.zeros(2, np.uint64)
    harness.run_kernel(program, np.array([DOUBLE, choice], np.uint32), pointers, name="choose")
    queue = cl.CommandQueue(harness.context())
    buffers = [
        cl.Buffer(harness.context(), cl.mem_flags.COPY_HOST_PTR, hostbuf=array)
        for array in (np.array([0, value], np.uint32), pointers)
    ]
    event = cl.Kernel(program, "call")(queue, (2,), None, *buffers)
    queue.finish()
    assert event.command_execution_status == cl.status_code.OUT_OF_RESOURCES
    assert f"work-item [1,0,0] cannot call through a pointer: {message}" in capfd.readouterr().err
    assert called([DOUBLE], [4], program) == [8]
