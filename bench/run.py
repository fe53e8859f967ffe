"""Measure this build beside Intel's CPU runtime and PoCL, and print Markdown tables. Use an idle machine."""

import argparse
import importlib
import itertools
import json
import math
import os
import pickle
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import chart

HERE = Path(__file__).resolve().parent
GROUPS = ["streams", "dense", "functions", "barriers", "irregular", "untuned"]
OTHER_PARTS = ["launches", "copies", "scaling", "checks", "channels"]
CHECKS = ["bounds", "all"]
COMPUTE_BOUND = ["block_cipher", "coulomb_grid", "fourier_sums"]
UNITS = {
    "run": "ms",
    "compile": "ms",
    "start-up": "ms",
    "launches": "us",
    "memory": "MB",
    "copies": "ms",
    "one core": "ms",
    "channels": "ms",
}


@dataclass(frozen=True)
class Runtime:
    name: str
    platform_word: str
    vendors: Path


class Figures:
    """The fewest seconds or bytes by table, row and runtime. A runtime that ever fails a row has none there."""

    def __init__(self, runtimes: list[Runtime], rounds: int) -> None:
        self.runtimes, self.rounds = runtimes, rounds
        self.times: dict[str, dict[str, dict[Runtime, list[float]]]] = defaultdict(dict)

    def add(self, runtime: Runtime, table: str, row: str, seconds: float) -> None:
        self.times[table].setdefault(row, defaultdict(list))[runtime].append(seconds)

    def best(self, table: str, row: str) -> list[float]:
        samples = (self.times[table].get(row, {}).get(runtime, []) for runtime in self.runtimes)
        return [min(times) if len(times) == self.rounds else math.inf for times in samples]

    def ratios(self, table: str, rows: list[str]) -> dict[str, float]:
        times = [self.best(table, row) for row in rows]
        return {
            peer.name: statistics.geometric_mean(row[i] / row[0] for row in times if math.isfinite(row[i] + row[0]))
            for i, peer in enumerate(self.runtimes)
            if i
        }

    def show(self, table: str) -> None:
        scale = {"ms": 1e3, "us": 1e6, "MB": 1e-6}[UNITS[table]]
        print(
            f"\n| {table}, {UNITS[table]} |",
            *(f"{runtime.name} |" for runtime in self.runtimes),
            "faster peer / weftcl |",
        )
        print("|---" + "|--:" * (len(self.runtimes) + 1) + "|")
        ratios = []
        for row in self.times[table]:
            ours, *peers = times = self.best(table, row)
            ratios.append(min(peers) / ours)
            cells = (f"{value * scale:.2f} |" if math.isfinite(value) else "failed |" for value in times)
            print(f"| {row} |", *cells, f"{ratios[-1]:.2f} |")
        print("| geometric mean |" + " |" * len(self.runtimes), f"{math.prod(ratios) ** (1 / len(ratios)):.2f} |")


def install_peer(name: str, platform_word: str, package: str, folder: Path) -> Runtime:
    prefix = folder / name.lower()
    if not (prefix / "conda-meta").is_dir():
        create = [os.environ["WEFTCL_CONDA"], "create", "--yes", "--quiet", "--override-channels", "-c", "conda-forge"]
        subprocess.run([*create, "--prefix", str(prefix), package], check=True, stdout=sys.stderr)
    (icd,) = (prefix / "etc/OpenCL/vendors").glob("*.icd")
    return Runtime(name, platform_word, icd)


def run_on(runtime: Runtime, command: list[object], cache: str) -> subprocess.CompletedProcess[str]:
    settings = {"OCL_ICD_VENDORS": str(runtime.vendors), "XDG_CACHE_HOME": cache, "PYOPENCL_NO_CACHE": "1"}
    settings["OPENBLAS_NUM_THREADS"] = "1"
    return subprocess.run(
        list(map(str, command)), env=os.environ | settings, stdout=subprocess.PIPE, text=True, check=False
    )


def collect(runtime: Runtime, command: list[object]) -> list[tuple[str, str, float]]:
    with tempfile.TemporaryDirectory() as cache:
        return [json.loads(line) for line in run_on(runtime, command, cache).stdout.splitlines()]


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
    if "checks" in parts and runtime is figures.runtimes[0] and jobs:
        for check in CHECKS:
            checked = collect(runtime, ["env", f"WEFTCL_CHECK={check}", *probe, *jobs])
            found += [(check, row, seconds) for table, row, seconds in checked if table == "run"]
    for figure in found:
        figures.add(runtime, *figure)
    if "launches" in parts:
        measure_launches(figures, runtime, launches)


def compare_emulators(peers: Path, rounds: int) -> bool:
    """Prints a table of its own, since the peer is another. Returns whether weftcl failed."""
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
    return any(math.isinf(figures.best("channels", row)[0]) for row in figures.times["channels"])


def save_jobs(parts: list[str], folder: Path) -> dict[str, list[Path]]:
    saved: dict[str, list[Path]] = defaultdict(list)
    for group in GROUPS:
        for make in importlib.import_module(f"kernels.{group}").JOBS:
            if group in parts or make.__name__ in parts or ("scaling" in parts and make.__name__ in COMPUTE_BOUND):
                saved[group].append(folder / make.__name__)
                saved[group][-1].write_bytes(pickle.dumps(make()))
    return saved


def build_launches(folder: Path) -> Path:
    flags = ["-O2", "-DCL_TARGET_OPENCL_VERSION=300", "-lOpenCL", f"-Wl,-rpath,{sys.prefix}/lib"]
    subprocess.run(["clang", str(HERE / "launches.c"), "-o", str(folder / "launches"), *flags], check=True)
    return folder / "launches"


def report(figures: Figures, groups: dict[str, list[Path]], chart_path: Path | None) -> None:
    for table in [table for table in UNITS if table in figures.times]:
        figures.show(table)
    for row in figures.times.get("one core", {}):
        speedup = figures.best("one core", row)[0] / figures.best("run", row)[0]
        print(f"\n{row} runs {speedup:.2f} times as fast on {len(os.sched_getaffinity(0))} cores as on one.", end="")
    for check in [check for check in CHECKS if check in figures.times]:
        costs = (figures.best(check, row)[0] / figures.best("run", row)[0] for row in figures.times[check])
        mean = statistics.geometric_mean(costs)
        print(f"\nWith WEFTCL_CHECK={check} the kernels take {mean:.2f} times as long.", end="")
    print()
    if chart_path:
        rows = {
            f"kernels: {group}": figures.ratios("run", [job.stem for job in jobs]) for group, jobs in groups.items()
        }
        rows |= {table: figures.ratios(table, list(figures.times[table])) for table in ["compile", "copies"]}
        chart_path.write_text(chart.draw(rows))


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"kernels by name, or any of: {', '.join(GROUPS + OTHER_PARTS)}")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--peers", type=Path, default=HERE.parent / ".cache/peers", help="where the peers are installed"
    )
    parser.add_argument("--chart", type=Path, help="with all parts: draw an SVG chart, such as docs/speed.svg")
    options = parser.parse_args()
    if options.chart and options.parts:
        parser.error("--chart needs all parts")
    parts = options.parts or GROUPS + OTHER_PARTS
    emulator_failed = "channels" in parts and compare_emulators(options.peers, options.rounds)
    if parts == ["channels"]:
        return emulator_failed
    runtimes = [
        Runtime("weftcl", "weftcl", HERE.parent / "build/vendors/weftcl.icd"),
        install_peer("Intel", "intel", "intel-opencl-rt", options.peers),
        install_peer("PoCL", "portable", "pocl-cpu", options.peers),
    ]
    figures = Figures(runtimes, options.rounds)
    with tempfile.TemporaryDirectory() as name:
        groups = save_jobs(parts, Path(name))
        jobs = [job for members in groups.values() for job in members]
        if unknown := set(parts) - {*GROUPS, *OTHER_PARTS, *(job.stem for job in jobs)}:
            parser.error(f"no such part: {', '.join(sorted(unknown))}")
        launches = build_launches(Path(name))
        for done in range(options.rounds):
            for runtime in runtimes:
                print(f"round {done + 1} of {options.rounds}: {runtime.name}", file=sys.stderr)
                measure_round(figures, runtime, jobs, parts, launches)
    report(figures, groups, options.chart)
    rows = [(table, job.stem) for job in jobs for table in ["run", *(CHECKS if "checks" in parts else [])]] + [
        (table, row) for table, names in figures.times.items() for row in names
    ]
    return emulator_failed or any(math.isinf(figures.best(*row)[0]) for row in rows)


if __name__ == "__main__":
    sys.exit(main())
