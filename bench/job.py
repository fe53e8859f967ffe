"""A kernel launch with its inputs and the right answer."""

from dataclasses import dataclass, field

import numpy as np

random = np.random.default_rng(2026)


def reals(*shape: int, low: float = 0, high: float = 1, dtype: type = np.float32) -> np.ndarray:
    return random.uniform(low, high, shape).astype(dtype)


def whole(*shape: int, below: int, dtype: type = np.int32) -> np.ndarray:
    return random.integers(0, below, shape).astype(dtype)


@dataclass
class Job:
    """The program's only kernel writes `answer` to its first argument. Other integers are passed as `int`."""

    source: str
    answer: np.ndarray
    inputs: list[object]
    size: tuple[int, ...]
    local: tuple[int, ...] | None = None
    # Relative to the largest value of the answer.
    tolerance: float = 1e-5
    options: list[str] = field(default_factory=list)

    def is_right(self, result: np.ndarray) -> bool:
        if self.answer.dtype.kind != "f":
            return bool((result == self.answer).all())
        return bool((abs(result - self.answer) <= self.tolerance * abs(self.answer).max()).all())
