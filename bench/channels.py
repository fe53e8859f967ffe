"""Runs in a process that sees one FPGA emulator, and prints a JSON line with a time in seconds for each design."""

import os
import sys
import warnings

import numpy as np
import pyopencl as cl

from timing import announce, median_time

REPEAT_SECONDS = 0.5

STREAM = """
    channel TYPE c __attribute__((depth(16)));
    kernel void produce(int count) {
        for (int i = 0; i < count; i++)
            write_channel_intel(c, (TYPE)i);
    }
    kernel void consume(int count, global uint *out) {
        TYPE sum = 0;
        for (int i = 0; i < count; i++)
            sum += read_channel_intel(c);
        *out = ((uint *)&sum)[0];
    }"""
POLLING = """
    channel uint c __attribute__((depth(16)));
    kernel void produce(int count) {
        for (int i = 0; i < count;)
            i += write_channel_nb_intel(c, i);
    }
    kernel void consume(int count, global uint *out) {
        uint sum = 0;
        for (int i = 0; i < count;) {
            bool is_valid;
            uint value = read_channel_nb_intel(c, &is_valid);
            sum += is_valid ? value : 0;
            i += is_valid;
        }
        *out = sum;
    }"""
ROUND_TRIPS = """
    channel uint there, back;
    kernel void produce(int count) {
        for (int i = 0; i < count; i++)
            write_channel_intel(back, read_channel_intel(there) + i);
    }
    kernel void consume(int count, global uint *out) {
        uint sum = 0;
        for (int i = 0; i < count; i++) {
            write_channel_intel(there, sum);
            mem_fence(CLK_CHANNEL_MEM_FENCE);
            sum = read_channel_intel(back);
        }
        *out = sum;
    }"""
CHAIN = """
    channel uint stages[9] __attribute__((depth(16)));
    __attribute__((max_global_work_dim(0), autorun, num_compute_units(8))) kernel void stage() {
        write_channel_intel(stages[get_compute_id(0) + 1], read_channel_intel(stages[get_compute_id(0)]));
    }
    kernel void produce(int count) {
        for (int i = 0; i < count; i++)
            write_channel_intel(stages[0], i);
    }
    kernel void consume(int count, global uint *out) {
        uint sum = 0;
        for (int i = 0; i < count; i++)
            sum += read_channel_intel(stages[8]);
        *out = sum;
    }"""

# Each adds up the numbers below its count. The one with autorun kernels is last, in case they go on using the cores.
DESIGNS = [
    ("500,000 packets of 4 bytes", STREAM, "-DTYPE=uint", 500_000),
    ("500,000 packets of 64 bytes", STREAM, "-DTYPE=uint16", 500_000),
    ("500,000 packets, not blocking", POLLING, "", 500_000),
    ("100,000 round trips", ROUND_TRIPS, "", 100_000),
    ("500 packets through 8 autorun units", CHAIN, "", 500),
]


def design_time(context: cl.Context, source: str, options: str, count: int) -> float | None:
    """Gives None for a wrong result."""
    program = cl.Program(context, f"#pragma OPENCL EXTENSION cl_intel_channels : enable\n{source}").build(options)
    produce, consume = cl.Kernel(program, "produce"), cl.Kernel(program, "consume")
    queues = [cl.CommandQueue(context) for _ in range(2)]
    out, result = cl.Buffer(context, cl.mem_flags.READ_WRITE, 4), np.zeros(1, np.uint32)

    def run(packets: int) -> None:
        produce(queues[0], (1,), (1,), np.int32(packets))
        consume(queues[1], (1,), (1,), np.int32(packets), out)
        for queue in queues:
            queue.flush()
        for queue in queues:
            queue.finish()

    run(1)
    seconds = median_time(lambda: run(count), REPEAT_SECONDS)
    cl.enqueue_copy(queues[1], result, out)
    return seconds if result[0] == count * (count - 1) // 2 % 2**32 else None


def main(platform_word: str) -> None:
    warnings.simplefilter("ignore")
    (platform,) = cl.get_platforms()
    if platform_word not in platform.name.lower() or "FPGA Emulation" not in platform.name:
        sys.exit(f"expected an FPGA emulator named like {platform_word!r}, but found {platform.name!r}")
    context = cl.Context(platform.get_devices())
    depths = os.environ["CL_CONFIG_CHANNEL_DEPTH_EMULATION_MODE"]
    for row, source, options, count in DESIGNS:
        if seconds := design_time(context, source, options, count):
            announce("channels", f"{row}, {depths}", seconds)


if __name__ == "__main__":
    main(sys.argv[1])
