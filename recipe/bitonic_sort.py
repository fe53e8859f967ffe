"""Runs PyOpenCL's own bitonic sort. Its barriers in three nested loops crashed a release of Intel's runtime."""

import numpy as np
import pyopencl as cl
import pyopencl.array
from pyopencl.bitonic_sort import BitonicSort


def main() -> None:
    (platform,) = [platform for platform in cl.get_platforms() if "weftcl" in platform.name]
    context = cl.Context(platform.get_devices())
    queue = cl.CommandQueue(context)
    sort = BitonicSort(context)
    for dtype in (np.int32, np.float64):
        keys = (np.random.default_rng(1).random((2, 4096, 3)) * 1e6).astype(dtype)
        result, _ = sort(pyopencl.array.to_device(queue, keys), axis=1)
        np.testing.assert_array_equal(result.get(), np.sort(keys, axis=1))
    print(f"PyOpenCL's bitonic sort is right on {platform.name}")


if __name__ == "__main__":
    main()
