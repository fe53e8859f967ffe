"""pyFAI and silx, which reduce X-ray detector images, beside their Cython and C++ code."""

import numpy as np
from pyFAI.detectors import Detector
from pyFAI.integrator.azimuthal import AzimuthalIntegrator
from silx.math.medianfilter import medfilt2d
from silx.opencl.medfilt import MedianFilter2D

from job import reals
from task import Task

SHAPE, PIXEL_METRES, BINS = (900, 1000), 1e-4, 800


def reduction(method_name: str, splitting: str, algorithm: str, **options: object) -> Task:
    detector = Detector(PIXEL_METRES, PIXEL_METRES, max_shape=SHAPE)
    reduce = getattr(AzimuthalIntegrator(0.2, 0.04, 0.05, detector=detector, wavelength=1e-10), method_name)
    image = reals(*SHAPE, low=90, high=110)

    def intensity(implementation: str) -> np.ndarray:
        result = reduce(image, npt=BINS, method=(splitting, algorithm, implementation), **options)
        assert result.method.impl_lower == implementation
        return result.intensity

    return Task(lambda: intensity("opencl"), lambda: intensity("cython"), 1e-3)


def integrate() -> Task:
    return reduction("integrate1d", "bbox", "csr")


def histogram() -> Task:
    return reduction("integrate1d", "no", "histogram")


def clip_outliers() -> Task:
    return reduction("sigma_clip", "no", "csr", error_model="azimuthal")


def median_filter() -> Task:
    image = reals(400, 500)
    median = MedianFilter2D(image.shape, (5, 5))
    return Task(lambda: median(image), lambda: medfilt2d(image, (5, 5)))


TASKS = [integrate, histogram, clip_outliers, median_filter]
