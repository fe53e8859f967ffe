"""OpenCV's transparent API, beside its SIMD code."""

import os
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np

from job import random, reals
from task import Task

os.environ["OPENCV_OPENCL_DEVICE"] = ":CPU:"
WIDTH, HEIGHT = 1600, 1200


def picture(channels: int = 1) -> np.ndarray:
    coarse = random.integers(0, 240, (HEIGHT // 20, WIDTH // 20, channels), np.uint8)
    smooth = cv2.resize(coarse, (WIDTH, HEIGHT))
    return smooth + random.integers(0, 16, smooth.shape, np.uint8)


def operation(function: Callable[..., Any], *images: np.ndarray, tolerance: float = 0.005) -> Task:
    assert cv2.ocl.useOpenCL()
    uploaded = [cv2.UMat(image) for image in images]

    def on_device() -> Any:
        result = function(*uploaded)
        cv2.ocl.finish()
        return result

    return Task(on_device, lambda: function(*images), tolerance, cv2.UMat.get)


def laplacian() -> Task:
    return operation(lambda image: cv2.Laplacian(image, cv2.CV_16S, ksize=5), picture())


def rotate() -> Task:
    turn = cv2.getRotationMatrix2D((500, 400), 5, 0.9)
    return operation(lambda image: cv2.warpAffine(image, turn, (1000, 800), flags=cv2.INTER_CUBIC), picture(4))


def enlarge() -> Task:
    return operation(cv2.pyrUp, picture()[:600, :800].copy())


def blend() -> Task:
    return operation(lambda a, b: cv2.addWeighted(a, 0.3, b, 0.7, 2), picture(3), picture(3))


def decode_video() -> Task:
    return operation(lambda frame: cv2.cvtColor(frame, cv2.COLOR_YUV2BGR_NV12), picture())


def close_gaps() -> Task:
    return operation(lambda image: cv2.morphologyEx(image, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8)), picture())


def correlate() -> Task:
    weights = reals(7, 7)
    return operation(lambda image: cv2.filter2D(image, -1, weights), reals(HEIGHT, WIDTH))


TASKS = [laplacian, rotate, enlarge, blend, decode_video, close_gaps, correlate]
