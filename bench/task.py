"""A piece of work that a real program can do through OpenCL, and with CPU code of its own."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass
class Task:
    # Returns once the work is complete.
    on_device: Callable[[], Any]
    own: Callable[[], Any]
    # Of the mean difference, relative to the mean magnitude of the program's own result.
    tolerance: float = 1e-4
    # Makes an array of what `on_device` returned.
    fetch: Callable[[Any], Any] = np.asarray

    def is_right(self) -> bool:
        result, answer = np.asarray(self.fetch(self.on_device())), np.asarray(self.own()) * 1.0
        return bool(abs(result - answer).mean() <= self.tolerance * abs(answer).mean())
