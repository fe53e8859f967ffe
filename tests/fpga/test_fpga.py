"""The FPGA emulator. Each test has a process of its own, since the other tests' sees only the CPU platform."""

import ctypes
import os
import re
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest

import harness
from harness import built, run

FPGA = {"CL_CONFIG_DEVICES": "fpga-emu"}
CPU_NAME, FPGA_NAME = "weftcl", "weftcl FPGA Emulation Platform for OpenCL"


def on_emulator(function, *arguments, **settings):
    """Calls a function of this module with the module `designs` and its arguments. Returns standard error."""
    code = f"import sys, designs, {__name__}; {__name__}.{function.__name__}(designs, *sys.argv[1:])"
    return harness.run_python(code, *arguments, env=FPGA | settings).stderr


def failure_of(action):
    with pytest.raises(harness.opencl().Error) as caught:
        action()
    return caught.value.code


@pytest.mark.parametrize(
    "settings",
    [
        {"CL_CONFIG_CHANNEL_DEPTH_EMULATION_MODE": "strict"},
        {"WEFTCL_THREADS": 1},
        {"CL_CONFIG_CHANNEL_DEPTH_EMULATION_MODE": "default", "WEFTCL_CHECK": "bounds,barriers,uninitialized,races"},
    ],
    ids=["strict", "one_thread", "checked"],
)
def test_designs(settings):
    result = run(sys.executable, Path(__file__).with_name("designs.py"), env=FPGA | settings)
    assert (result.stdout.count("on weftcl FPGA Emulation Device"), result.stderr) == (14, "")


def platform_names():
    return sorted(platform.name for platform in harness.opencl().get_platforms())


@pytest.mark.parametrize(
    "entries, devices, names",
    [
        ([""], None, [CPU_NAME]),
        ([""], "fpga-emu", [FPGA_NAME]),
        ([""], "cpu,fpga-emu", [CPU_NAME, FPGA_NAME]),
        (["--fpga"], None, [FPGA_NAME]),
        (["", "--fpga"], None, [CPU_NAME, FPGA_NAME]),
        (["", "--fpga"], "fpga-emu", [FPGA_NAME]),
    ],
)
def test_it_is_listed_once_and_only_if_asked_for(tmp_path, entries, devices, names):
    for flag in entries:
        run(built("weftcl"), "register", "--dir", tmp_path, *flag.split())
    assert harness.call_fresh(platform_names, env={"OCL_ICD_VENDORS": tmp_path, "CL_CONFIG_DEVICES": devices}) == names
    run(built("weftcl"), "unregister", "--fpga", "--dir", tmp_path)
    assert os.listdir(tmp_path) == ["weftcl.icd"] * entries.count("")


def test_the_user_may_name_the_platform():
    assert harness.call_fresh(platform_names, env=FPGA | {"WEFTCL_FPGA_PLATFORM_NAME": "Mine (R)"}) == ["Mine (R)"]


def beside_the_cpu(designs, folder):
    cl = designs.cl
    (cpu,) = [platform.get_devices()[0] for platform in cl.get_platforms() if platform.name == CPU_NAME]
    assert designs.device().type == cl.device_type.ACCELERATOR
    assert "cl_intel_channels" in set(designs.device().extensions.split()) - set(cpu.extensions.split())
    assert failure_of(lambda: cl.Context([cpu, designs.device()])) == cl.status_code.INVALID_DEVICE
    on_cpu = cl.Context([cpu])
    assert failure_of(lambda: cl.Buffer(on_cpu, 2 << 16, 4)) == cl.status_code.INVALID_VALUE
    cl.Program(on_cpu, "kernel void k(global int *channel) { *channel = 1; }").build()

    def load(context, name):
        program = cl._cl._Program(context, context.devices, [Path(folder, name).read_bytes()])
        program._build(b"", None)
        return program

    for context, name in [(on_cpu, "design.aocx"), (designs.context(), "plain.bin")]:
        assert failure_of(lambda: load(context, name)) == cl.status_code.BUILD_PROGRAM_FAILURE  # noqa: B023
    saved = Path(folder, "saved")
    for name in ("design.aocx", "saved"):
        program, out = load(designs.context(), name), designs.zeros(2)
        designs.finish(designs.start(program, "take", out))
        assert designs.read(out) == [5, 6]
        saved.write_bytes(program.get_info(cl.program_info.BINARIES)[0])


def test_it_stands_beside_the_cpu_and_loads_what_the_tool_compiles(tmp_path):
    (tmp_path / "design.cl").write_text("""
        channel int c;
        __attribute__((autorun)) kernel void count() { for (int i = FIRST;; i++) write_channel_intel(c, i); }
        kernel void take(global int *out) { out[0] = read_channel_intel(c); out[1] = read_channel_intel(c); }""")
    (tmp_path / "plain.cl").write_text("kernel void take(global int *out) {}")
    run(built("weftcl"), "compile", "--fpga", "design.cl", "--options=-DFIRST=5", "-o", "design.aocx", cwd=tmp_path)
    run(built("weftcl"), "compile", "plain.cl", "--emit", "binary", "-o", "plain.bin", cwd=tmp_path)
    on_emulator(beside_the_cpu, tmp_path, CL_CONFIG_DEVICES="cpu,fpga-emu")


@pytest.mark.parametrize(
    "source, message",
    [
        ("kernel void k() { channel int c; }", "1:31: error: a channel must be declared at program scope"),
        ("struct s; channel struct s c;", "must have a known size"),
        ("void f(channel int c[2]) {}", "an array of channels cannot be a parameter"),
        ("channel int c __attribute__((depth(-1)));", "1: error: the depth must be from 0"),
        ("channel int c[300][300];", "more than the limit of 65536 channels"),
        ("kernel void k(global int *p) { read_channel_intel(p); }", "changes address space"),
        ("__attribute__((autorun)) kernel void k(int x) {}", "'k' cannot have arguments"),
        ("__attribute__((autorun, num_compute_units(99, 99))) kernel void k() {}", "from 1 to 4096 units"),
    ],
)
def test_a_build_refuses(tmp_path, source, message):
    (tmp_path / "bad.cl").write_text(source)
    result = run(built("weftcl"), "compile", "--fpga", tmp_path / "bad.cl", check=False)
    assert (result.returncode, message in result.stderr) == (1, True), result.stderr


CHAIN = """
    channel int stages[301];
    __attribute__((autorun, num_compute_units(300))) kernel void stage() {
        int own = get_compute_id(0), value;
        bool is_valid = own % 2;
        if (is_valid)
            value = read_channel_intel(stages[own]);
        while (!is_valid)
            value = read_channel_nb_intel(stages[own], &is_valid);
        write_channel_intel(stages[own + 1], value + 1);
    }
    kernel void produce() { for (int i = 0; i < COUNT; i++) write_channel_intel(stages[0], i); }
    kernel void consume(global int *out) {
        for (int i = 0; i < COUNT; i++)
            out[i] = read_channel_intel(stages[300]);
    }"""


def await_sleep():
    """Returns once the thread that runs the kernels sleeps, which it does not while any of them spins."""
    while not any("(weftcl-fabric) S" in path.read_text() for path in Path("/proc/self/task").glob("*/stat")):
        time.sleep(0.01)


def many_units(designs):
    program, out = designs.build(CHAIN), designs.zeros()
    consumed = designs.start(program, "consume", out)
    await_sleep()
    designs.finish(designs.start(program, "produce"), consumed)
    assert designs.read(out) == list(range(300, 300 + designs.COUNT))
    await_sleep()
    assert failure_of(lambda: designs.start(program, "stage")) == designs.cl.status_code.INVALID_KERNEL


def test_hundreds_of_units_advance_and_sleep_while_they_wait():
    on_emulator(many_units)


def endless_units(designs, folder):
    path = Path(folder, "log")
    source = f"""
        channel int c, diary __attribute__((io("{path}")));
        __attribute__((autorun)) kernel void idle() {{}}
        __attribute__((autorun)) kernel void spin() {{ while (1) {{}} }}
        __attribute__((autorun)) kernel void timer() {{ for (int i = 0;; i++) write_channel_nb_intel(c, i); }}
        __attribute__((autorun)) kernel void chatter() {{ write_channel_intel(diary, 1); }}
        kernel void take(global int *out) {{ for (int i = 0; i < COUNT; i++) out[i] = read_channel_intel(c); }}"""
    program, out = designs.build(source), designs.zeros()
    taken = designs.start(program, "take", out)
    del program
    designs.finish(taken)
    assert np.all(np.diff(designs.read(out)) > 0)
    await_sleep()
    assert str(path) not in [os.path.realpath(file) for file in Path("/proc/self/fd").iterdir()]
    # Nor do they hold up the exit.
    designs.kept = designs.build(source)


def test_releasing_the_program_stops_its_autorun_kernels(tmp_path):
    on_emulator(endless_units, tmp_path)


def deadlocked(designs):
    program = designs.build("""channel int c[2], d, e;
        kernel void starves() { read_channel_intel(c[1]); }
        kernel void floods() { for (;;) write_channel_intel(d, 1); }
        kernel void polls(global int *o) { for (bool ok = 0; !ok;) { read_channel_nb_intel(e, &ok); if (ok) *o = 1; } }
        __attribute__((autorun)) kernel void relays() { write_channel_intel(c[1], read_channel_intel(c[0])); }
        kernel void feeds() { write_channel_intel(c[0], 1); }""")
    events = [designs.start(program, "starves"), designs.start(program, "floods")]
    events.append(designs.start(program, "polls", designs.zeros(1)))
    for event in events:
        assert failure_of(event.wait) == designs.cl.status_code.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
        assert event.command_execution_status == designs.cl.status_code.OUT_OF_RESOURCES
    designs.finish(designs.start(program, "starves"), designs.start(program, "feeds"))


@pytest.mark.parametrize("checks", ["none", "all"])
def test_a_deadlock_is_reported_and_fails_the_commands(checks):
    first, *lines = on_emulator(deadlocked, WEFTCL_FPGA_DEADLOCK_TIMEOUT=1, WEFTCL_CHECK=checks).splitlines()
    assert first.startswith("weftcl: deadlock: the host waits")
    assert sorted(line.removeprefix("weftcl:   <source>:") for line in lines) == [
        "3: kernel starves waits to read channel c[1], which is empty",
        "4: kernel floods waits to write channel d, which is full",
        "5: kernel polls keeps trying to read channel e, which is empty",
        "6: autorun kernel relays (0,0,0) waits to read channel c[0], which is empty",
    ]


def late_producer(designs):
    program = designs.build("""
        channel int c;
        kernel void consume() { read_channel_intel(c); }
        kernel void produce() { write_channel_intel(c, 1); }
        kernel void works(global uint *out) {
            bool is_valid = false;
            for (uint i = 0; i < 1000000 && !is_valid; i++)
                read_channel_nb_intel(c, &is_valid);
            while (++*out < 1000000 && !is_valid)
                read_channel_nb_intel(c, &is_valid);
        }""")

    def work_then_produce():
        end = time.monotonic() + 1.5
        while time.monotonic() < end:
            pass
        designs.start(program, "produce")

    consumed = designs.start(program, "consume")
    threading.Thread(target=work_then_produce).start()
    out = designs.zeros(1)
    designs.finish(consumed)
    designs.finish(designs.start(program, "works", out))
    assert designs.read(out) == [1000000]


def test_a_busy_host_or_kernel_is_no_deadlock():
    assert on_emulator(late_producer, WEFTCL_FPGA_DEADLOCK_TIMEOUT=1) == ""


def slow_files(designs, folder):
    os.chdir(folder)
    os.mkfifo("fifo")
    program = designs.build("""
        channel int input __attribute__((io("late"))), output __attribute__((io("fifo")));
        channel int lost __attribute__((io("no/folder")));
        kernel void copy() { write_channel_intel(output, read_channel_intel(input) + 1); }
        kernel void lose() { write_channel_intel(lost, 1); }""")
    copied = designs.start(program, "copy")
    for half in (b"\1\2", b"\3\4"):
        await_sleep()
        with open("late", "ab") as file:
            file.write(half)
    with open("fifo", "rb") as fifo:
        assert fifo.read(4) == b"\2\2\3\4"
    designs.finish(copied)
    failure_of(designs.start(program, "lose").wait)


def test_files_may_come_late_or_be_named_pipes(tmp_path):
    message = "weftcl: cannot write channel lost (the file no/folder): No such file or directory\n"
    assert on_emulator(slow_files, tmp_path) == message


def bursts(designs):
    designs.kept = program = designs.build("""
        channel int first __attribute__((depth(2))), second, unused;
        kernel void produce() {
            for (int i = 0; i < 20; i++) write_channel_intel(first, i);
            write_channel_intel(second, 0);
        }
        kernel void consume() {
            read_channel_intel(second);
            for (int i = 0; i < 20; i++) read_channel_intel(first);
        }""")
    designs.finish(designs.start(program, "consume"), designs.start(program, "produce"))


def test_the_report_gives_the_greatest_fills():
    assert sorted(on_emulator(bursts, WEFTCL_FPGA_REPORT=1).splitlines()) == [
        "weftcl: channel first: greatest fill 20, declared depth 2, emulated depth 256",
        "weftcl: channel second: greatest fill 1, declared depth 0, emulated depth 256",
    ]


def faults(designs):
    program = designs.build("""channel int c[2];
        kernel void produce(int index) { write_channel_intel(c[0], 4); write_channel_intel(c[index], 0); }
        kernel void consume(global int *out) { out[read_channel_intel(c[0])] = 1; }""")
    for event in [designs.start(program, "consume", designs.zeros(4)), designs.start(program, "produce", np.int32(2))]:
        failure_of(event.wait)


def test_the_checker_finds_faults():
    findings = on_emulator(faults, WEFTCL_CHECK="all", WEFTCL_CHECK_ACTION="event")
    assert re.search(r":3:.*out of bounds of.*'c'", findings), findings
    assert re.search(r":4:.*out of bounds of.*'out'", findings), findings


def spirv_pipes(designs, path):
    cl, pointer, size = designs.cl, ctypes.c_void_p, ctypes.c_size_t
    program = cl._cl._create_program_with_il(designs.context(), Path(path).read_bytes())
    program._build(b"", None)
    queue = cl.CommandQueue(designs.context())
    parameters = [pointer, pointer, ctypes.c_char_p, ctypes.c_uint, pointer, size, ctypes.c_uint, pointer, pointer]

    def transfer(verb, name, value=0, size=4):
        packet = ctypes.c_int(value)
        call = designs.extension(f"clEnqueue{verb}HostPipeINTEL", *parameters)
        return call(queue.int_ptr, program.int_ptr, name, True, ctypes.byref(packet), size, 0, None, None), packet.value

    assert transfer("Write", b"inlet", 20) == (0, 20)
    doubled = designs.start(program, "doubles")
    assert transfer("Read", b"outlet") == (0, 40)
    designs.finish(doubled)
    assert transfer("Read", b"nothing")[0] == transfer("Read", b"outlet", size=8)[0] == cl.status_code.INVALID_VALUE

    names, query = ctypes.create_string_buffer(99), ctypes.CDLL("libOpenCL.so.1").clGetProgramInfo
    assert query(pointer(program.int_ptr), 0x4217, size(99), names, None) == 0
    assert names.value == b"inlet;outlet"


def test_pipes_of_spirv(tmp_path):
    # The assembler takes the pipe of a blocking instruction for a result, so these two are given as numbers.
    text = """
        OpCapability Addresses
        OpCapability Kernel
        OpCapability PipeStorage
        OpCapability BlockingPipesINTEL
        OpCapability FPGARegINTEL
        OpCapability GlobalVariableHostAccessINTEL
        OpExtension "SPV_INTEL_blocking_pipes"
        OpMemoryModel Physical64 OpenCL
        OpEntryPoint Kernel %doubles "doubles"
        OpDecorate %inlet HostAccessINTEL WriteINTEL "inlet"
        OpDecorate %outlet HostAccessINTEL ReadINTEL "outlet"
        %void = OpTypeVoid
        %int = OpTypeInt 32 0
        %four = OpConstant %int 4
        %pointer = OpTypePointer Function %int
        %readable = OpTypePipe ReadOnly
        %writable = OpTypePipe WriteOnly
        %storage = OpTypePipeStorage
        %inlet = OpConstantPipeStorage %storage 4 4 1
        %outlet = OpConstantPipeStorage %storage 4 4 1
        %function = OpTypeFunction %void
        %doubles = OpFunction %void None %function
        %entry = OpLabel
        %packet = OpVariable %pointer Function
        %from = OpCreatePipeFromPipeStorage %readable %inlet
        %to = OpCreatePipeFromPipeStorage %writable %outlet
        !0x0005173a %from %packet %four %four
        %value = OpLoad %int %packet
        %kept = OpFPGARegINTEL %int %value
        %twice = OpIAdd %int %kept %value
        OpStore %packet %twice None
        !0x0005173b %to %packet %four %four
        OpReturn
        OpFunctionEnd"""
    run("spirv-as", "--target-env", "spv1.4", "-o", tmp_path / "pipes.spv", "-", input=text)
    on_emulator(spirv_pipes, tmp_path / "pipes.spv")
    assert "PipeStorage is not supported" in run(built("weftcl"), "compile", tmp_path / "pipes.spv", check=False).stderr


def misuse(designs):
    cl, pointer, size = designs.cl, ctypes.c_void_p, ctypes.c_size_t
    codes, value = cl.status_code, ctypes.byref(ctypes.c_int())
    inlet, plain = designs.pipe(cl.mem_flags.HOST_WRITE_ONLY, 2), designs.pipe()
    take, give = (designs.extension(f"cl{verb}PipeIntelFPGA", pointer, pointer) for verb in ("Read", "Write"))
    assert take(inlet.int_ptr, value) == give(plain.int_ptr, value) == codes.INVALID_MEM_OBJECT
    assert give(inlet.int_ptr, None) == codes.INVALID_VALUE
    assert [give(inlet.int_ptr, value) for _ in range(3)] == [0, 0, designs.PIPE_FULL]
    unmap = designs.extension("clUnmapHostPipeIntelFPGA", pointer, pointer, size, pointer)
    assert unmap(inlet.int_ptr, value, 4, None) == codes.INVALID_VALUE

    source = "kernel void k(read_only pipe int __attribute__((intel_host_accessible)) p, read_only pipe int q) {}"
    kernel, flag = cl.Kernel(designs.build(source), "k"), ctypes.c_uint()
    for index, expected in enumerate([1, 0]):
        query = ctypes.CDLL("libOpenCL.so.1").clGetKernelArgInfo
        assert query(pointer(kernel.int_ptr), index, 0x4210, size(4), ctypes.byref(flag), None) == 0
        assert flag.value == expected

    create = designs.extension("clCreateBufferWithPropertiesINTEL", *[pointer] * 6, result=pointer)
    for name, is_known in [(0x4213, True), (0x1234, False)]:
        assert bool(create(designs.context().int_ptr, (size * 3)(name, 2, 0), 0, 64, None, None)) == is_known


def test_the_extension_calls_check_their_arguments():
    on_emulator(misuse)


def odd_pipes(designs, folder):
    os.chdir(folder)
    program = designs.build("""
        kernel void reserve(write_only pipe int to) {
            reserve_id_t id;
            for (int i = 0; i < 20; i++) {
                while (!is_valid_reserve_id(id = reserve_write_pipe(to, 1))) {}
                write_pipe(to, id, 0, &i);
                commit_write_pipe(to, id);
            }
        }
        kernel void save(read_only pipe int __attribute__((blocking)) from,
                         write_only pipe int __attribute__((blocking, io("saved"))) to) {
            for (int i = 0, value; i < 20; i++) {
                read_pipe(from, &value);
                write_pipe(to, &value);
            }
        }""")
    pipe, unused = designs.pipe(), designs.pipe()
    designs.finish(designs.start(program, "reserve", pipe), designs.start(program, "save", pipe, unused))
    assert np.fromfile("saved", np.int32).tolist() == list(range(20))


def test_pipes_with_reservations_or_files(tmp_path):
    on_emulator(odd_pipes, tmp_path)


def timers(designs, folder):
    timer = """
        channel int c;
        __attribute__((autorun)) kernel void timer() { for (int i = 0;; i++) write_channel_nb_intel(c, i); }"""
    program = designs.build(timer)
    await_sleep()
    path = Path(folder, "alarm")
    program = designs.build(f"""
        channel int stop, alarm __attribute__((io("{path}")));
        __attribute__((autorun)) kernel void countdown() {{
            bool is_stopped = false;
            for (int i = 0; i < 300000 && !is_stopped; i++)
                read_channel_nb_intel(stop, &is_stopped);
            write_channel_intel(alarm, 1);
        }}""")
    while not path.exists():
        time.sleep(0.01)
    del program


def test_a_timer_pauses_between_commands_unless_it_could_be_seen(tmp_path):
    on_emulator(timers, tmp_path)


def units_and_languages(designs):
    cl = designs.cl

    def unit(source, options=b""):
        program = cl._cl._Program(designs.context(), source)
        program.compile(options)
        return program

    units = [
        unit("channel int c; static channel int own; kernel void give() { write_channel_intel(c, 7); }"),
        unit("extern channel int c; kernel void relay() { write_channel_intel(c, 2 * read_channel_intel(c)); }"),
        unit(
            """channel int c;
            template <class T> T twice(T x) { return 2 * x; }
            kernel void take(global int *out) { *out = twice(read_channel_intel(c)); }""",
            b"-cl-std=CLC++ -g -cl-opt-disable",
        ),
    ]
    program, out = cl._cl._Program.link(designs.context(), units, b""), designs.zeros(1)
    for name, *arguments in [["give"], ["relay"], ["take", out]]:
        designs.finish(designs.start(program, name, *arguments))
    assert designs.read(out) == [28]


def test_linked_units_share_their_channels():
    on_emulator(units_and_languages)


def forks(designs):
    source = """
        channel int c;
        __attribute__((autorun)) kernel void count() { for (int i = 0;; i++) write_channel_intel(c, i); }
        kernel void take(global int *out) { *out = read_channel_intel(c) + 5; }"""
    program = designs.build(source)
    await_sleep()
    if not (child := os.fork()):
        program, out = designs.build(source), designs.zeros(1)
        designs.finish(designs.start(program, "take", out))
        os._exit(designs.read(out)[0])
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 5


def test_a_forked_child_can_use_the_emulator():
    on_emulator(forks)


def float_modes(designs):
    source = """
        kernel void halve(read_only pipe int __attribute__((blocking)) from,
                          write_only pipe int __attribute__((blocking)) to, global float *values) {
            for (int i = 0, token = 0; i < 4; i++) {
                write_pipe(to, &token);
                read_pipe(from, &token);
                values[i] *= 0.5f;
            }
        }"""
    programs = [designs.build(source, options) for options in ("", "-cl-denorms-are-zero")]
    pipes, values = [designs.pipe(), designs.pipe()], [designs.buffer(np.full(4, 2.0**-126, np.float32)) for _ in "12"]
    designs.finish(*[designs.start(programs[i], "halve", pipes[i], pipes[1 - i], values[i]) for i in range(2)])
    assert [designs.read(memory, np.float32) for memory in values] == [[2.0**-127] * 4, [0] * 4]


def test_each_kernel_keeps_its_float_mode():
    on_emulator(float_modes)


PAIR = """
    channel int c;
    kernel void produce(int value) { write_channel_intel(c, value); }
    kernel void consume(global int *out) { *out = read_channel_intel(c); }"""


def pass_on(designs, program, value):
    out = designs.zeros(1)
    designs.finish(designs.start(program, "consume", out), designs.start(program, "produce", np.int32(value)))
    return designs.read(out)


def fork_while_a_kernel_waits(designs):
    program, out = designs.build(PAIR), designs.zeros(1)
    assert pass_on(designs, program, 1) == [1]
    waiting = designs.start(program, "consume", out)
    time.sleep(0.2)
    if not (child := os.fork()):
        signal.alarm(60)
        os._exit(pass_on(designs, program, 2) != [2])
    assert os.waitpid(child, 0)[1] == 0
    designs.finish(designs.start(program, "produce", np.int32(3)), waiting)
    assert designs.read(out) == [3]


def test_a_forked_child_does_not_wake_the_parents_kernels():
    on_emulator(fork_while_a_kernel_waits)


def be_stopped_while_waiting(designs):
    program, out = designs.build(PAIR), designs.zeros(1)
    assert pass_on(designs, program, 1) == [1]

    def produce_after_a_stop():
        subprocess.run(f"sleep 0.2; kill -STOP {os.getpid()}; sleep 3; kill -CONT {os.getpid()}; sleep 0.2", shell=True)
        designs.start(program, "produce", np.int32(2))

    threading.Thread(target=produce_after_a_stop).start()
    designs.finish(designs.start(program, "consume", out))
    assert designs.read(out) == [2]


def test_a_stopped_process_is_not_deadlocked():
    assert "deadlock" not in on_emulator(be_stopped_while_waiting, WEFTCL_FPGA_DEADLOCK_TIMEOUT=3)


def poll_a_copy_of_a_struct(designs):
    program = designs.build("""
        channel int c;
        typedef struct { int is_ready, values[7]; } box;
        kernel void await(volatile global box *shared, global int *out) {
            write_channel_intel(c, 7);
            box copy;
            do copy = *shared; while (!copy.is_ready);
            *out = copy.values[*out];
        }
        kernel void post(volatile global box *shared) {
            shared->values[0] = read_channel_intel(c);
            shared->is_ready = 1;
        }""")
    shared, out = designs.zeros(8), designs.zeros(1)
    designs.finish(designs.start(program, "post", shared), designs.start(program, "await", shared, out))
    assert designs.read(out) == [7]


def test_a_kernel_that_polls_by_copying_lets_others_run():
    on_emulator(poll_a_copy_of_a_struct)


def print_in_an_autorun_kernel(designs):
    os.dup2(2, 1)
    program = designs.build(r"""
        channel int in, out;
        __attribute__((autorun))
        kernel void echo() { write_channel_intel(out, printf("%d\n", read_channel_intel(in))); }
        kernel void ask() { write_channel_intel(in, 41); read_channel_intel(out); }""")
    designs.finish(designs.start(program, "ask"))
    os._exit(0)


def test_what_an_autorun_kernel_prints_is_flushed():
    assert on_emulator(print_in_an_autorun_kernel, PYTHONUNBUFFERED=None) == "41\n"
