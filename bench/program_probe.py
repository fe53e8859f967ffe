"""Runs a real program's tasks on the only OpenCL platform, or on its own CPU code, and announces the times."""

import importlib
import sys
import traceback
import warnings
from collections.abc import Callable

import pyopencl as cl

from task import Task
from timing import announce, median_time, timed

OWN_CODE = "own"
REPEAT_SECONDS = 1.0


def measure(row: str, make: Callable[[], Task], is_own: bool) -> None:
    tasks = []
    set_up = timed(lambda: tasks.append(make()))
    (task,) = tasks
    if is_own:
        announce("programs", row, median_time(task.own, REPEAT_SECONDS))
        return
    first, median = set_up + timed(task.on_device), median_time(task.on_device, REPEAT_SECONDS)
    if task.is_right():
        announce("programs", row, median)
        announce("first call", row, first)


def main(platform_word: str, program: str, *names: str) -> None:
    warnings.simplefilter("ignore")
    (platform,) = cl.get_platforms()
    if platform_word != OWN_CODE and platform_word not in platform.name.lower():
        sys.exit(f"expected a platform named like {platform_word!r}, but found {platform.name!r}")
    for make in importlib.import_module(f"applications.{program.lower()}").TASKS:
        if not names or make.__name__ in names:
            try:
                measure(f"{program} {make.__name__}", make, platform_word == OWN_CODE)
            except Exception:
                traceback.print_exc()


if __name__ == "__main__":
    main(*sys.argv[1:])
