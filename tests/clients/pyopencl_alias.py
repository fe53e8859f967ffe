"""A pytest plug-in for PyOpenCL's suite.

Its test_get_info still reads `Image.image`, an alias that PyOpenCL has removed, on every platform whose vendor is not
Intel or PoCL. With the alias back, the rest of that test can run.
"""

import pyopencl

pyopencl.Image.image = property(lambda image: image)
