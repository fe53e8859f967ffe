"""Measure this build beside Intel's CPU runtime and PoCL, and print Markdown tables. Use an idle machine."""

import argparse
import importlib
import itertools
import json
import os
import pickle
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import chart
from figures import UNITS, Figures, Runtime

HERE = Path(__file__).resolve().parent
PROGRAMS = ["CLBlast", "OpenCV", "OpenMM", "pyFAI", "PyOpenCL"]
GROUPS = [
    "streams",
    "dense",
    "functions",
    "barriers",
    "irregular",
    "mixed",
    "libraries",
    "toolkits",
    "workloads",
    "untuned",
]
ALL_PARTS = [*PROGRAMS, *GROUPS, "launches", "copies", "scaling", "checks", "channels"]
CHECKS = ["bounds", "all"]
COMPUTE_BOUND = ["block_cipher", "coulomb_grid", "fourier_sums"]
# The programs look for a platform even where they do not use it.
OWN_CODE = Runtime("own code", "own", HERE.parent / "build/vendors/weftcl.icd")


def install_peer(name: str, platform_word: str, package: str, folder: Path) -> Runtime:
    prefix = folder / name.lower()
    if not (prefix / "conda-meta").is_dir():
        create = [os.environ["WEFTCL_CONDA"], "create", "--yes", "--quiet", "--override-channels", "-c", "conda-forge"]
        subprocess.run([*create, "--prefix", str(prefix), package], check=True, stdout=sys.stderr)
    (icd,) = (prefix / "etc/OpenCL/vendors").glob("*.icd")
    return Runtime(name, platform_word, icd)


def install_programs(folder: Path) -> Path:
    """Returns their Python."""
    prefix = folder / "programs"
    if not (prefix / "conda-meta").is_dir():
        create = [os.environ["WEFTCL_CONDA"], "env", "create", "--yes", "--quiet", "--prefix", str(prefix)]
        subprocess.run([*create, "--file", str(HERE / "applications/environment.yml")], check=True, stdout=sys.stderr)
    return prefix / "bin/python"


def run_on(runtime: Runtime, command: list[object], cache: str) -> subprocess.CompletedProcess[str]:
    settings = {"OCL_ICD_VENDORS": str(runtime.vendors), "XDG_CACHE_HOME": cache, "PYOPENCL_NO_CACHE": "1"}
    if runtime is not OWN_CODE:
        settings["OPENBLAS_NUM_THREADS"] = "1"
    return subprocess.run(
        list(map(str, command)), env=os.environ | settings, stdout=subprocess.PIPE, text=True, check=False
    )


def collect(runtime: Runtime, command: list[object]) -> list[tuple[str, str, float]]:
    with tempfile.TemporaryDirectory() as cache:
        lines = run_on(runtime, command, cache).stdout.splitlines()
    # Some programs print warnings there too.
    return [json.loads(line) for line in lines if line.startswith('["')]


def measure_programs(figures: Figures, programs: list[str], python: Path) -> None:
    for program, runtime in itertools.product(programs, [*figures.runtimes, OWN_CODE]):
        print(f"{program}: {runtime.name}", file=sys.stderr)
        for figure in collect(runtime, [python, HERE / "program_probe.py", runtime.platform_word, program]):
            figures.add(runtime, *figure)


def measure_launches(figures: Figures, runtime: Runtime, program: Path) -> None:
    with tempfile.TemporaryDirectory() as cache:
        for row, steps in [("list the device", 1), ("first result, empty cache", 2), ("first result, cached", 2)]:
            start = time.perf_counter()
            if run_on(runtime, [program, steps], cache).returncode == 0:
                figures.add(runtime, "start-up", row, time.perf_counter() - start)
        for line in run_on(runtime, [program, 2], cache).stdout.splitlines():
            figures.add(runtime, *json.loads(line))
    for figure in collect(runtime, [program, 3]):
        figures.add(runtime, *figure)


def measure_round(figures: Figures, runtime: Runtime, jobs: list[Path], parts: list[str], launches: Path) -> None:
    probe: list[object] = [sys.executable, HERE / "probe.py", runtime.platform_word]
    found = collect(runtime, [*probe, *jobs]) if jobs else []
    found += collect(runtime, probe) if "copies" in parts else []
    if "scaling" in parts and (scaled := [job for job in jobs if job.stem in COMPUTE_BOUND]):
        alone = collect(runtime, ["taskset", "--cpu-list", min(os.sched_getaffinity(0)), *probe, *scaled])
        found += [("one core", row, seconds) for table, row, seconds in alone if table == "run"]
    if "checks" in parts and runtime is figures.ours and jobs:
        for check in CHECKS:
            checked = collect(runtime, ["env", f"WEFTCL_CHECK={check}", *probe, *jobs])
            found += [(check, row, seconds) for table, row, seconds in checked if table == "run"]
    for figure in found:
        figures.add(runtime, *figure)
    if "launches" in parts:
        measure_launches(figures, runtime, launches)


def compare_emulators(peers: Path, rounds: int) -> list[str]:
    """Prints a table of its own, since the peer is another. Returns weftcl's failures."""
    install_peer("Intel-2023.2", "intel", "intel-opencl-rt=2023.2.0", peers)
    runtimes = [
        Runtime("weftcl", "weftcl", HERE.parent / "build/src/api/libweftcl-fpga.so"),
        Runtime("Intel 2023.2", "intel", peers / "intel-2023.2/lib/intel-ocl-cpu/libintelocl_emu.so"),
    ]
    figures = Figures(runtimes, rounds)
    for _, depths, runtime in itertools.product(range(rounds), ["ignore-depth", "strict"], runtimes):
        setting = f"CL_CONFIG_CHANNEL_DEPTH_EMULATION_MODE={depths}"
        for figure in collect(runtime, ["env", setting, sys.executable, HERE / "channels.py", runtime.platform_word]):
            figures.add(runtime, *figure)
    figures.show("channels")
    return figures.failures()


def save_jobs(parts: list[str], folder: Path) -> list[Path]:
    saved = []
    for group in GROUPS:
        for make in importlib.import_module(f"kernels.{group}").JOBS:
            if group in parts or make.__name__ in parts or ("scaling" in parts and make.__name__ in COMPUTE_BOUND):
                saved.append(folder / make.__name__)
                saved[-1].write_bytes(pickle.dumps(make()))
    return saved


def build_launches(folder: Path) -> Path:
    flags = ["-O2", "-DCL_TARGET_OPENCL_VERSION=300", "-lOpenCL", f"-Wl,-rpath,{sys.prefix}/lib"]
    subprocess.run(["clang", str(HERE / "launches.c"), "-o", str(folder / "launches"), *flags], check=True)
    return folder / "launches"


def report(figures: Figures) -> None:
    def time_over_run(table: str, row: str) -> float:
        return figures.median(table, row, figures.ours) / figures.median("run", row, figures.ours)

    for table in [table for table in UNITS if table in figures.tables]:
        figures.show(table, *([OWN_CODE] if table == "programs" else []))
    print()
    cores = len(os.sched_getaffinity(0))
    for row in figures.tables.get("one core", {}):
        print(f"{row} runs {time_over_run('one core', row):.2f} times as fast on {cores} cores as on one.")
    for check in [check for check in CHECKS if check in figures.tables]:
        mean = statistics.geometric_mean(time_over_run(check, row) for row in figures.tables[check])
        print(f"With WEFTCL_CHECK={check} the kernels take {mean:.2f} times as long.")


def draw_chart(figures: Figures, path: Path) -> None:
    def leads(table: str, start: str, others: list[Runtime]) -> dict[str, float]:
        rows = [row for row in figures.tables[table] if row.startswith(start)]
        return {other.name: figures.lead(table, rows, [other]) for other in others}

    bars = {program: leads("programs", program, [*figures.peers, OWN_CODE]) for program in PROGRAMS}
    labels = {"first call": "their first calls", "run": "small kernels", "compile": "compiling those"}
    path.write_text(chart.draw(bars | {label: leads(table, "", figures.peers) for table, label in labels.items()}))


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"kernels by name, or any of: {', '.join(ALL_PARTS)}")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--peers", type=Path, default=HERE.parent / ".cache/peers", help="where the peers are installed"
    )
    parser.add_argument("--chart", type=Path, help="draw an SVG chart, such as docs/speed.svg")
    options = parser.parse_args()
    parts = options.parts or ALL_PARTS
    if options.chart and not {*PROGRAMS, *GROUPS} <= set(parts):
        parser.error("--chart needs all programs and all groups of kernels")
    failures = compare_emulators(options.peers, options.rounds) if "channels" in parts else []
    if parts == ["channels"]:
        return bool(failures)
    runtimes = [
        Runtime("weftcl", "weftcl", HERE.parent / "build/vendors/weftcl.icd"),
        install_peer("Intel", "intel", "intel-opencl-rt", options.peers),
        install_peer("PoCL", "portable", "pocl-cpu", options.peers),
    ]
    figures = Figures(runtimes, options.rounds)
    with tempfile.TemporaryDirectory() as name:
        jobs = save_jobs(parts, Path(name))
        if unknown := set(parts) - {*ALL_PARTS, *(job.stem for job in jobs)}:
            parser.error(f"no such part: {', '.join(sorted(unknown))}")
        launches = build_launches(Path(name))
        for done in range(options.rounds):
            for runtime in runtimes:
                print(f"round {done + 1} of {options.rounds}: {runtime.name}", file=sys.stderr)
                measure_round(figures, runtime, jobs, parts, launches)
            if programs := [program for program in PROGRAMS if program in parts]:
                measure_programs(figures, programs, install_programs(options.peers))
    report(figures)
    if options.chart:
        draw_chart(figures, options.chart)
    # A row that only weftcl runs, or that every runtime failed, is in no table.
    tables = ["run", *(CHECKS if "checks" in parts else [])]
    failures += [f"{table}: {job.stem}" for table in tables for job in jobs if job.stem not in figures.tables[table]]
    for failure in (failures := failures + figures.failures()):
        print(f"weftcl failed {failure}", file=sys.stderr)
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
