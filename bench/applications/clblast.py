"""CLBlast with its default parameters, beside OpenBLAS."""

import ctypes
import sys
from collections.abc import Callable

import numpy as np
import pyopencl as cl
import pyopencl.array
from scipy.linalg import blas

from job import reals
from task import Task

library = ctypes.CDLL(f"{sys.prefix}/lib/libclblast.so")
context = cl.Context(cl.get_platforms()[0].get_devices())
queue = cl.CommandQueue(context)
BY_ROWS, PLAIN, TRANSPOSED, UPPER = map(ctypes.c_int, [101, 111, 112, 121])
ONE, ZERO = ctypes.c_float(1), ctypes.c_float(0)


def routine(name: str, arguments: list[object], result: np.ndarray, own: Callable[[], object]) -> Task:
    """An array among the arguments stands for its buffer, offset and stride; an integer is a size."""
    uploaded = {id(a): pyopencl.array.to_device(queue, a) for a in arguments if isinstance(a, np.ndarray)}
    values: list[object] = []
    for a in arguments:
        if isinstance(a, np.ndarray):
            stride = a.shape[1] if a.ndim == 2 else 1
            values += [ctypes.c_void_p(uploaded[id(a)].data.int_ptr), ctypes.c_size_t(0), ctypes.c_size_t(stride)]
        else:
            values.append(ctypes.c_size_t(a) if isinstance(a, int) else a)

    def on_device() -> pyopencl.array.Array:
        assert getattr(library, f"CLBlast{name}")(*values, ctypes.byref(ctypes.c_void_p(queue.int_ptr)), None) == 0
        queue.finish()
        return uploaded[id(result)]

    return Task(on_device, own, fetch=pyopencl.array.Array.get)


def dense_layer() -> Task:
    a, b, c = reals(384, 900), reals(1500, 900), reals(384, 1500)
    return routine("Sgemm", [BY_ROWS, PLAIN, TRANSPOSED, 384, 1500, 900, ONE, a, b, ZERO, c], c, lambda: a @ b.T)


def gram_matrix() -> Task:
    a, c = reals(700, 500), np.zeros((700, 700), np.float32)
    return routine("Ssyrk", [BY_ROWS, UPPER, PLAIN, 700, 500, ONE, a, ZERO, c], c, lambda: blas.ssyrk(1, a.T, trans=1))


def tall_product() -> Task:
    a, x, y = reals(9000, 600), reals(600), reals(9000)
    return routine("Sgemv", [BY_ROWS, PLAIN, 9000, 600, ONE, a, x, ZERO, y], y, lambda: a @ x)


def symmetric_product() -> Task:
    a, x, y = reals(1500, 1500), reals(1500), reals(1500)
    return routine("Ssymv", [BY_ROWS, UPPER, 1500, ONE, a, x, ZERO, y], y, lambda: blas.ssymv(1, a.T, x, lower=1))


TASKS = [dense_layer, gram_matrix, tall_product, symmetric_product]
