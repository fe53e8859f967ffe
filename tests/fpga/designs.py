"""Designs with known results, for any FPGA emulator: `python designs.py [NAME...]` runs them."""

import ctypes
import functools
import os
import sys
import tempfile
import threading
from pathlib import Path

import numpy as np
import pyopencl as cl

PREAMBLE = "#pragma OPENCL EXTENSION cl_intel_channels : enable\n"
# More than any channel holds.
COUNT = 1000
LOADER = "OpenCL.dll" if sys.platform == "win32" else "libOpenCL.so.1"
PIPE_FULL, PIPE_EMPTY = -1111, -1112
DESIGNS = []


@functools.cache
def device():
    (platform,) = [platform for platform in cl.get_platforms() if "FPGA Emulation" in platform.name]
    return platform.get_devices(cl.device_type.ACCELERATOR)[0]


@functools.cache
def context():
    return cl.Context([device()])


def build(source, options=""):
    """Not through PyOpenCL's wrapper, whose kernels would keep the program alive."""
    program = cl._cl._Program(context(), PREAMBLE + source)
    program._build(f"-DCOUNT={COUNT} {options}".encode(), None)
    assert "weftcl" not in device().name or not program.get_build_info(device(), cl.program_build_info.LOG)
    return program


def buffer(values, flags=0):
    return cl.Buffer(context(), cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR | flags, hostbuf=values)


def zeros(count=COUNT, dtype=np.int32):
    return buffer(np.zeros(count, dtype))


def read(memory, dtype=np.int32):
    values = np.empty(memory.size // np.dtype(dtype).itemsize, dtype)
    cl.enqueue_copy(cl.CommandQueue(context()), values, memory)
    return values.tolist()


def start(program, name, *arguments, size=(1,), local=None):
    """On a queue of its own, as hosts for FPGAs do."""
    kernel = cl.Kernel(program, name)
    kernel.set_args(*arguments)
    queue = cl.CommandQueue(context())
    event = cl.enqueue_nd_range_kernel(queue, kernel, size, local)
    queue.flush()
    return event


def finish(*events):
    for event in events:
        event.wait()


def extension(name, *parameters, result=ctypes.c_int):
    find = ctypes.CDLL(LOADER).clGetExtensionFunctionAddressForPlatform
    find.restype, find.argtypes = ctypes.c_void_p, [ctypes.c_void_p, ctypes.c_char_p]
    return ctypes.CFUNCTYPE(result, *parameters)(find(device().platform.int_ptr, name.encode()))


def pipe(flags=0, packets=8):
    create = ctypes.CDLL(LOADER).clCreatePipe
    create.restype = ctypes.c_void_p
    handle = create(ctypes.c_void_p(context().int_ptr), ctypes.c_uint64(flags), 4, packets, None, None)
    return cl.Buffer.from_int_ptr(handle, retain=False)


def design(function):
    DESIGNS.append(function)
    return function


@design
def channels_of_any_type():
    program = build("""
        typedef struct { char tag; double weight; int items[3]; } record;
        channel char small;
        channel float3 vectors __attribute__((depth(3)));
        channel record records __attribute__((depth(0)));
        channel long wide, unused;
        kernel void produce() {
            for (int i = 0; i < COUNT; i++) {
                write_channel_intel(small, i);
                write_channel_intel(vectors, (float3)(i, 2 * i, 0.5f));
                mem_fence(CLK_CHANNEL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
                record r = {7, i * 0.25, {1, 2, i}};
                write_channel_intel(records, r);
                write_channel_intel(wide, (long)i << 32);
            }
        }
        kernel void consume(global int *out) {
            for (int i = 0; i < COUNT; i++) {
                int sum = read_channel_intel(small);
                sum += read_channel_intel(vectors).y;
                record r = read_channel_intel(records);
                out[i] = sum + r.tag + 4 * r.weight + r.items[2] + (read_channel_intel(wide) >> 32);
            }
        }""")
    out = zeros()
    finish(start(program, "consume", out), start(program, "produce"))
    assert read(out) == [(i + 128) % 256 - 128 + 5 * i + 7 for i in range(COUNT)]


@design
def arrays_and_parameters():
    program = build("""
        enum { DEPTH = 2 };
        channel int grid[2][3] __attribute__((depth(DEPTH * 2)));
        void send(channel int to, int value) { write_channel_intel(to, value); }
        kernel void produce() {
            for (int i = 0; i < COUNT; i++)
                send(grid[i % 2][i % 3], i);
        }
        kernel void consume(global int *out) {
            for (int i = 0; i < COUNT; i++)
                out[i] = read_channel_intel(grid[i % 2][i % 3]);
        }""")
    out = zeros()
    finish(start(program, "produce"), start(program, "consume", out))
    assert read(out) == list(range(COUNT))


@design
def calls_that_do_not_block():
    program = build("""
        channel int c __attribute__((depth(2))), empty;
        kernel void produce() {
            for (int i = 0; i < COUNT;)
                if (write_channel_nb_intel(c, 3 * i))
                    i++;
        }
        kernel void consume(global int *out) {
            for (int i = 0; i < COUNT;) {
                bool is_valid, is_wrong;
                int value = read_channel_nb_intel(c, &is_valid);
                read_channel_nb_intel(empty, &is_wrong);
                if (is_valid)
                    out[i++] = is_wrong ? -1 : value;
            }
        }""")
    out = zeros()
    finish(start(program, "consume", out), start(program, "produce"))
    assert read(out) == list(range(0, 3 * COUNT, 3))


@design
def depths():
    program = build("""
        channel int plain, shallow __attribute__((depth(4))), deep __attribute__((depth(5120)));
        kernel void fill(global int *counts) {
            while (write_channel_nb_intel(plain, 0)) counts[0]++;
            while (write_channel_nb_intel(shallow, 0)) counts[1]++;
            while (write_channel_nb_intel(deep, 0)) counts[2]++;
        }""")
    counts = zeros(3)
    finish(start(program, "fill", counts))
    expected = {"strict": [1, 4, 5120], "default": [256, 4, 5120], "ignore-depth": [256, 256, 5120]}
    assert read(counts) == expected[os.environ.get("CL_CONFIG_CHANNEL_DEPTH_EMULATION_MODE", "ignore-depth")], read(
        counts
    )


@design
def work_items_go_in_order():
    program = build("""
        channel int c;
        kernel void produce() {
            local int shared[8];
            shared[get_local_id(0)] = get_global_id(0);
            barrier(CLK_LOCAL_MEM_FENCE);
            write_channel_intel(c, shared[7 - get_local_id(0)]);
        }
        kernel void consume(global int *out) { out[get_global_id(0)] = read_channel_intel(c); }""")
    out = zeros()
    finish(start(program, "consume", out, size=(COUNT,)), start(program, "produce", size=(COUNT,), local=(8,)))
    assert read(out) == [i ^ 7 for i in range(COUNT)]


@design
def autorun_units():
    program = build("""
        channel int stages[5];
        __attribute__((max_global_work_dim(0))) __attribute__((autorun, num_compute_units(2, 2)))
        kernel void stage() {
            int index = 2 * get_compute_id(0) + get_compute_id(1);
            write_channel_intel(stages[index + 1], 10 * __fpga_reg(read_channel_intel(stages[index])) + index);
        }
        kernel void produce() { for (int i = 0; i < 20; i++) write_channel_intel(stages[0], i); }
        kernel void consume(global int *out) {
            for (int i = 0; i < 20; i++)
                out[i] = read_channel_intel(stages[4]);
        }""")
    out = zeros(20)
    for _ in range(2):
        finish(start(program, "produce"), start(program, "consume", out))
        assert read(out) == [10000 * i + 123 for i in range(20)]


@design
def autorun_keeps_its_variables():
    program = build("""
        channel int asked, answered;
        __attribute__((max_global_work_dim(0), autorun)) kernel void accumulate() {
            int total = 0;
            while (1) {
                bool is_valid;
                int value = read_channel_nb_intel(asked, &is_valid);
                if (is_valid)
                    write_channel_intel(answered, total += value);
            }
        }
        kernel void ask(int value, global int *out) {
            write_channel_intel(asked, value);
            mem_fence(CLK_CHANNEL_MEM_FENCE);
            *out = read_channel_intel(answered);
        }""")
    out = zeros(1)
    for value, total in [(3, 3), (4, 7), (10, 17)]:
        finish(start(program, "ask", np.int32(value), out))
        assert read(out) == [total]


@design
def files():
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "entrée 1"), Path(folder, "out")
        np.arange(COUNT, dtype=np.int32).tofile(source)
        program = build(f"""
            channel int input __attribute__((io("{source.as_posix()}")));
            channel short output __attribute((depth(4), io("{target.as_posix()}")));
            kernel void copy() {{
                for (int i = 0; i < COUNT; i++)
                    write_channel_intel(output, -read_channel_intel(input));
            }}""")
        finish(start(program, "copy"))
        del program
        assert np.fromfile(target, np.int16).tolist() == list(range(0, -COUNT, -1))


@design
def pipes():
    program = build("""
        kernel void produce(write_only pipe int __attribute__((blocking, depth(4))) to) {
            for (int i = 0; i < COUNT; i++)
                write_pipe(to, &i);
        }
        kernel void relay(read_only pipe int from, write_only pipe int to) {
            for (int i = 0; i < COUNT; i++) {
                int value;
                while (read_pipe(from, &value)) {}
                value *= 2;
                while (write_pipe(to, &value)) {}
            }
        }
        kernel void consume(read_only pipe int __attribute__((blocking)) from, global int *out) {
            for (int i = 0; i < COUNT; i++) {
                int value;
                read_pipe(from, &value);
                out[i] = value;
            }
        }""")
    first, second, out = pipe(), pipe(), zeros()
    finish(
        start(program, "consume", second, out), start(program, "relay", first, second), start(program, "produce", first)
    )
    assert read(out) == list(range(0, 2 * COUNT, 2))


HOST_LOOP = """
    #pragma OPENCL EXTENSION cl_intel_fpga_host_pipe : enable
    kernel void square(read_only pipe int __attribute__((intel_host_accessible, blocking)) from,
                       write_only pipe int __attribute__((intel_host_accessible, blocking)) to) {
        for (int i = 0; i < 100; i++) {
            int value;
            read_pipe(from, &value);
            value *= value;
            write_pipe(to, &value);
        }
    }"""


@design
def host_pipes():
    take, give = (extension(f"cl{verb}PipeIntelFPGA", ctypes.c_void_p, ctypes.c_void_p) for verb in ("Read", "Write"))
    inlet, outlet, value = pipe(cl.mem_flags.HOST_WRITE_ONLY), pipe(cl.mem_flags.HOST_READ_ONLY), ctypes.c_int()
    event = start(build(HOST_LOOP), "square", inlet, outlet)
    assert take(outlet.int_ptr, ctypes.byref(value)) == PIPE_EMPTY

    def feed():
        for i in range(100):
            while give(inlet.int_ptr, ctypes.byref(ctypes.c_int(i))) == PIPE_FULL:
                pass

    threading.Thread(target=feed).start()
    for i in range(100):
        while take(outlet.int_ptr, ctypes.byref(value)) == PIPE_EMPTY:
            pass
        assert value.value == i * i
    finish(event)


@design
def mapped_host_pipes():
    pointer, size = ctypes.c_void_p, ctypes.c_size_t
    map_pipe = extension("clMapHostPipeIntelFPGA", pointer, ctypes.c_uint64, size, pointer, pointer, result=pointer)
    unmap = extension("clUnmapHostPipeIntelFPGA", pointer, pointer, size, pointer)
    inlet, outlet = pipe(cl.mem_flags.HOST_WRITE_ONLY, 128), pipe(cl.mem_flags.HOST_READ_ONLY, 128)
    event = start(build(HOST_LOOP), "square", inlet, outlet)
    mapped, unmapped = size(), size()

    start_address = map_pipe(inlet.int_ptr, 0, 400, ctypes.byref(mapped), None)
    assert mapped.value == 400
    (ctypes.c_int * 100).from_address(start_address)[:] = range(100)
    for part in (100, 300):
        assert (unmap(inlet.int_ptr, start_address, part, ctypes.byref(unmapped)), unmapped.value) == (0, part)
    finish(event)
    start_address = map_pipe(outlet.int_ptr, 0, 400, ctypes.byref(mapped), None)
    assert (ctypes.c_int * (mapped.value // 4)).from_address(start_address)[:] == [i * i for i in range(100)]
    assert unmap(outlet.int_ptr, start_address, 400, ctypes.byref(unmapped)) == 0


@design
def hints_for_hardware():
    program = build("""
        int depth(int memory) { return memory + 1; }
        __attribute__((max_global_work_dim(0))) __attribute__((uses_global_work_offset(0)))
        __attribute__((scheduler_target_fmax_mhz(300)))
        kernel void sum(global volatile int *restrict __attribute__((buffer_location("DDR"))) values) {
            int __attribute__((memory("MLAB"), numbanks(2), bankwidth(4), doublepump)) banked[8];
            int __attribute__((register)) io[2] __attribute__((aligned(16))) = {0, 0};
            #pragma ivdep array(values)
            #pragma ii 1
            for (int i = 0; i < 8; i++)
                banked[i] = depth(values[i]);
            #pragma loop_coalesce 2
            #pragma max_concurrency 1
            for (int i = 0; i < 4; i++)
                #pragma unroll
                for (int j = 0; j < 2; j++)
                    io[j] += banked[2 * i + j];
            #pragma disable_loop_pipelining
            #pragma nofusion
            for (int j = 0; j < 2; j++)
                values[j] = io[j];
        }""")
    second_bank, heterogeneous = 2 << 16, 1 << 19
    for flags in (second_bank, heterogeneous):
        values = buffer(np.arange(8, dtype=np.int32), flags)
        finish(start(program, "sum", values))
        assert read(values)[:2] == [16, 20]


@design
def kernels_wait_on_memory():
    program = build("""
        channel int c;
        kernel void relay(global volatile int *turn, int own) { while (*turn != own) {} *turn = own + 1; }
        kernel void await(global volatile int *turn) { write_channel_intel(c, 1); while (*turn != 7) {} *turn = 8; }
        kernel void signal(global volatile int *turn) { *turn = read_channel_intel(c); }""")
    turn = zeros(1)
    relays = [start(program, "relay", turn, np.int32(own)) for own in range(6, 0, -1)]
    finish(start(program, "await", turn), start(program, "signal", turn), *relays)
    assert read(turn) == [8]


@design
def a_state_machine_idles():
    program = build("""
        channel int in, out;
        __attribute__((max_global_work_dim(0))) __attribute__((autorun)) kernel void machine() {
            uint state = 0, value = 0, ticks = 0;
            while (1) {
                switch (state & 3) {
                case 0: value = read_channel_intel(in); state = value >> 8; break;
                case 1: write_channel_intel(out, value + 1); state = 3; break;
                case 2: write_channel_intel(out, ticks); state = 0; break;
                case 3: ticks++; break;
                }
            }
        }
        kernel void ask(global int *answer) {
            write_channel_intel(in, 256);
            mem_fence(CLK_CHANNEL_MEM_FENCE);
            *answer = read_channel_intel(out);
        }""")
    answer = zeros(1)
    finish(start(program, "ask", answer))
    assert read(answer) == [257]


def run(names=()):
    for function in DESIGNS:
        if not names or function.__name__ in names:
            function()
            print("pass", function.__name__, "on", device().name, flush=True)


if __name__ == "__main__":
    run(sys.argv[1:])
