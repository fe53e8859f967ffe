"""Collects the benchmark's measurements, and prints them as Markdown tables."""

import math
import statistics
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

UNITS = {
    "programs": "ms",
    "first call": "ms",
    "run": "ms",
    "compile": "ms",
    "start-up": "ms",
    "launches": "us",
    "memory": "MB",
    "copies": "ms",
    "one core": "ms",
    "channels": "ms",
}
SCALES = {"ms": 1e3, "us": 1e6, "MB": 1e-6}


@dataclass(frozen=True)
class Runtime:
    name: str
    platform_word: str
    vendors: Path


class Figures:
    """Seconds or bytes by table, row and runtime. weftcl is the first runtime, and the others are its peers."""

    def __init__(self, runtimes: list[Runtime], rounds: int) -> None:
        self.runtimes, self.rounds = runtimes, rounds
        self.ours, *self.peers = runtimes
        self.tables: dict[str, dict[str, dict[Runtime, list[float]]]] = defaultdict(dict)

    def add(self, runtime: Runtime, table: str, row: str, value: float) -> None:
        self.tables[table].setdefault(row, defaultdict(list))[runtime].append(value)

    def median(self, table: str, row: str, runtime: Runtime) -> float:
        """Of the rounds. It is infinite if any failed."""
        values = self.tables[table].get(row, {}).get(runtime, [])
        return statistics.median(values) if len(values) == self.rounds else math.inf

    def lead(self, table: str, rows: list[str], others: list[Runtime]) -> float:
        """weftcl's lead over the best of the others, as a geometric mean of the rows that both sides completed."""
        ratios = (
            min(self.median(table, row, other) for other in others) / self.median(table, row, self.ours) for row in rows
        )
        finite = [ratio for ratio in ratios if 0 < ratio < math.inf]
        return statistics.geometric_mean(finite) if finite else math.nan

    def failures(self) -> list[str]:
        return [
            f"{table}: {row}"
            for table, rows in self.tables.items()
            for row in rows
            if math.isinf(self.median(table, row, self.ours))
        ]

    def show(self, table: str, *yardsticks: Runtime) -> None:
        """A yardstick gets columns of its own, and does not count as a peer."""
        runtimes, rows = [*self.runtimes, *yardsticks], list(self.tables[table])
        comparisons = {"faster peer": self.peers} | {other.name: [other] for other in yardsticks}

        def line(*cells: str) -> None:
            print("|", " | ".join(cells), "|")

        def leads(rows: list[str]) -> list[str]:
            return [f"{self.lead(table, rows, others):.2f}" for others in comparisons.values()]

        print()
        names = [runtime.name for runtime in runtimes]
        line(f"{table}, {UNITS[table]}", *names, *(f"{name} / weftcl" for name in comparisons))
        print("|---" + "|--:" * (len(runtimes) + len(comparisons)) + "|")
        for row in rows:
            values = (self.median(table, row, runtime) * SCALES[UNITS[table]] for runtime in runtimes)
            line(row, *(f"{value:.2f}" if math.isfinite(value) else "failed" for value in values), *leads([row]))
        line("geometric mean", *[""] * len(runtimes), *leads(rows))
