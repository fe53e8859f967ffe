"""Runs in a process that sees one OpenCL platform, and prints a JSON line with a time in seconds for each figure."""

import pickle
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pyopencl as cl

from job import Job
from timing import announce, median_time, timed

REPEAT_SECONDS = 0.4
COPY_BYTES = 128 << 20


def argument(context: cl.Context, value: object) -> object:
    if isinstance(value, np.ndarray):
        return cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.ascontiguousarray(value))
    return np.int32(value) if isinstance(value, int) else value


def run_job(queue: cl.CommandQueue, job: Job) -> dict[str, float]:
    """Gives nothing for a wrong result."""
    result = np.full(job.answer.shape, 77, job.answer.dtype)
    arguments = [argument(queue.context, value) for value in [result, *job.inputs]]
    start = time.perf_counter()
    (kernel,) = cl.Program(queue.context, job.source).build(job.options).all_kernels()
    build = time.perf_counter() - start
    for index, value in enumerate(arguments):
        kernel.set_arg(index, value)

    def launch() -> None:
        cl.enqueue_nd_range_kernel(queue, kernel, job.size, job.local).wait()

    first, median = timed(launch), median_time(launch, REPEAT_SECONDS)
    cl.enqueue_copy(queue, result, arguments[0])
    return {"run": median, "compile": build + max(first - median, 0)} if job.is_right(result) else {}


def copies(queue: cl.CommandQueue) -> dict[str, float]:
    source = np.arange(COPY_BYTES // 4, dtype=np.uint32)
    back = np.zeros_like(source)
    first, second = (cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, COPY_BYTES) for _ in range(2))
    actions = {
        "fill": lambda: cl.enqueue_fill_buffer(queue, second, np.uint32(1), 0, COPY_BYTES).wait(),
        "write": lambda: cl.enqueue_copy(queue, first, source),
        "copy": lambda: cl.enqueue_copy(queue, second, first).wait(),
        "read": lambda: cl.enqueue_copy(queue, back, second),
    }
    times = {row: median_time(action, REPEAT_SECONDS) for row, action in actions.items()}
    return times if (back == source).all() else {}


def main(platform_word: str, *paths: str) -> None:
    warnings.simplefilter("ignore")
    (platform,) = cl.get_platforms()
    if platform_word not in platform.name.lower():
        sys.exit(f"expected a platform named like {platform_word!r}, but found {platform.name!r}")
    context = cl.Context(platform.get_devices())
    queue = cl.CommandQueue(context)
    # The first build starts the compiler, which the start-up figures count.
    run_job(queue, Job("kernel void seven(global int *out) { *out = 7; }", np.array([7], np.int32), [], (1,)))
    for path in map(Path, paths):
        for table, seconds in run_job(queue, pickle.loads(path.read_bytes())).items():
            announce(table, path.stem, seconds)
    for row, seconds in ({} if paths else copies(queue)).items():
        announce("copies", row, seconds)


if __name__ == "__main__":
    main(*sys.argv[1:])
