"""Judges a case in each tier. Every tier has a process of its own, which a crash or a hang costs and nothing else."""

import multiprocessing
import os
import resource
import signal
import subprocess

from .device import Device, Failure

# A small launch runs on one thread anyway, but the number decides how its range is cut.
TIERS = {
    "cold": {"WEFTCL_SPECIALIZE": "never", "WEFTCL_THREADS": "3"},
    "hot": {"WEFTCL_SPECIALIZE": "always", "WEFTCL_THREADS": "1"},
}
TIMEOUT_SECONDS = 60


def serve(connection, settings, is_peer):
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.environ.update(settings)
    device = Device(is_peer)
    connection.send("ready")
    while request := connection.recv():
        try:
            connection.send(device.run(*request))
        except Failure as failure:
            connection.send(failure)


class Tier:
    def __init__(self, settings, is_peer):
        self.arguments, self.process = (settings, is_peer), None

    def start(self):
        # Forking saves the imports. It is safe because this process never calls OpenCL.
        self.connection, theirs = multiprocessing.Pipe()
        self.process = multiprocessing.get_context("fork").Process(target=serve, args=(theirs, *self.arguments))
        self.process.start()
        theirs.close()
        self.connection.recv()

    def stop(self):
        process, self.process = self.process, None
        if process:
            process.kill()
            process.join()
            self.connection.close()

    def run(self, *request):
        if not self.process:
            self.start()
        self.connection.send(request)
        try:
            if self.connection.poll(TIMEOUT_SECONDS):
                answer = self.connection.recv()
            else:
                answer = Failure(f"hang: no answer in {TIMEOUT_SECONDS} s")
        except (EOFError, ConnectionResetError):
            self.process.join()
            status = self.process.exitcode
            answer = Failure(f"crash: {signal.Signals(-status).name if status < 0 else f'exit status {status}'}")
        if isinstance(answer, Failure):
            self.stop()  # Its memory may be damaged.
        return answer


def to_spirv(case):
    """None if LLVM's SPIR-V back end fails on the kernel or makes an invalid module of it, as it does now and then."""
    # Optimized code is nearer to what SYCL compilers give; unoptimized code keeps every variable in memory.
    level = "-O1" if len(case.source) % 2 else "-O0"
    command = ["clang", "--no-default-config", "--target=spirv64", "-fno-crash-diagnostics", "-fwrapv", level]
    # Strength reduction makes integers of a few bits, which the back end takes for bytes: `x & 3` becomes `x & 255`.
    command += ["-mllvm", "-disable-lsr"]
    command += [*case.options.split(), "-c", "-x", "cl", "-", "-o", "-"]
    made = subprocess.run(command, input=case.source.encode(), capture_output=True, check=False)
    if made.returncode or subprocess.run(["spirv-val", "-"], input=made.stdout, capture_output=True).returncode:
        return None
    return made.stdout


class Checker:
    def __init__(self, settings, is_peer):
        """`settings` holds the environment's additions for each tier."""
        self.settings = settings
        self.tiers = {name: Tier(values, is_peer) for name, values in settings.items()}
        self.spirv_count = 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for tier in self.tiers.values():
            tier.stop()

    def check(self, case, predictions):
        """None, or the first failure as "kind: details"."""
        module = to_spirv(case) if case.is_spirv else None
        self.spirv_count += module is not None
        answers = []
        for name, tier in self.tiers.items():
            answers.append(tier.run(module or case.source, case.options, predictions))
            if isinstance(answers[-1], Failure):
                return f"{name}, {answers[-1]}"
        # The width is the default size of a sub-group, by which a work-group may order its sums.
        if "work_group_" in case.source and len({values.get("WEFTCL_WIDTH") for values in self.settings.values()}) > 1:
            return None
        changed = [name for name in answers[0] if answers[0][name] != answers[-1][name]]
        return f"bits change between the tiers: {', '.join(changed)}" if changed else None
