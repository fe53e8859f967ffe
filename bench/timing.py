"""How the probes time an action and report it."""

import json
import statistics
import time
from collections.abc import Callable


def timed(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def median_time(action: Callable[[], object], seconds: float) -> float:
    """Of the calls that fit in that time, and at least three. Unlike the best call, it shows a slow variant."""
    end = time.perf_counter() + seconds
    times: list[float] = []
    while len(times) < 3 or time.perf_counter() < end:
        times.append(timed(action))
    return statistics.median(times)


def announce(table: str, row: str, seconds: float) -> None:
    print(json.dumps([table, row, seconds]), flush=True)
