"""PyOpenCL's arrays and algorithms, beside NumPy."""

from collections.abc import Callable

import numpy as np
import pyopencl as cl
from pyopencl import algorithm, array, clmath

from job import reals, whole
from task import Task

context = cl.Context(cl.get_platforms()[0].get_devices())
queue = cl.CommandQueue(context)
COUNT = 1 << 21


def expression(on_device: Callable[..., array.Array], own: Callable[..., object], *inputs: np.ndarray) -> Task:
    uploaded = [array.to_device(queue, values) for values in inputs]

    def finished() -> array.Array:
        result = on_device(*uploaded)
        queue.finish()
        return result

    return Task(finished, lambda: own(*inputs), fetch=array.Array.get)


def damped_wave() -> Task:
    return expression(lambda t: clmath.exp(-t) * clmath.sin(9 * t), lambda t: np.exp(-t) * np.sin(9 * t), reals(COUNT))


def inner_product() -> Task:
    return expression(array.dot, np.dot, reals(COUNT, dtype=np.float64), reals(COUNT, dtype=np.float64))


def running_sum() -> Task:
    return expression(array.cumsum, lambda values: values.cumsum(dtype=np.int32), whole(COUNT, below=100))


def select() -> Task:
    def on_device(values: array.Array) -> array.Array:
        chosen, count, _ = algorithm.copy_if(values, "ary[i] < 30")
        return chosen[: int(count.get())]

    return expression(on_device, lambda values: values[values < 30], whole(COUNT, below=100))


def sort() -> Task:
    sorter = algorithm.RadixSort(context, "int *keys", key_expr="keys[i]", sort_arg_names=["keys"])
    return expression(lambda keys: sorter(keys, key_bits=16)[0][0], np.sort, whole(COUNT // 8, below=1 << 16))


TASKS = [damped_wave, inner_product, running_sum, select, sort]
