"""Images: every format and sampler against the formulas of the specification, and the host's commands."""

import itertools

import numpy as np
import pyopencl as cl
import pytest

import harness
from harness import run_kernel

ORDER, TYPE, KIND, ADDRESS = cl.channel_order, cl.channel_type, cl.mem_object_type, cl.addressing_mode
ARGB, DEPTH, ABGR = 0x10B7, 0x10BD, 0x10C3

# The channels of a pixel in memory. I and L stand for several.
CHANNELS = {
    ORDER.R: "R", ORDER.A: "A", ORDER.RG: "RG", ORDER.RA: "RA", ORDER.RGBA: "RGBA", ORDER.BGRA: "BGRA", ARGB: "ARGB",
    ABGR: "ABGR", ORDER.INTENSITY: "I", ORDER.LUMINANCE: "L", ORDER.sRGBA: "RGBA", ORDER.sBGRA: "BGRA", DEPTH: "R",
}  # fmt: skip
COMPONENTS = {"R": [0], "G": [1], "B": [2], "A": [3], "I": [0, 1, 2, 3], "L": [0, 1, 2]}
FRACTIONS = {TYPE.SNORM_INT8: "i1", TYPE.SNORM_INT16: "i2", TYPE.UNORM_INT8: "u1", TYPE.UNORM_INT16: "u2"}
FLOATS = {TYPE.HALF_FLOAT: "f2", TYPE.FLOAT: "f4"}
SIGNED = {TYPE.SIGNED_INT8: "i1", TYPE.SIGNED_INT16: "i2", TYPE.SIGNED_INT32: "i4"}
UNSIGNED = {TYPE.UNSIGNED_INT8: "u1", TYPE.UNSIGNED_INT16: "u2", TYPE.UNSIGNED_INT32: "u4"}
STORED = FRACTIONS | FLOATS | SIGNED | UNSIGNED

FORMAT_KERNELS = """
#define AT (int2)(get_global_id(0), get_global_id(1))
#define INDEX get_global_id(1) * get_global_size(0) + get_global_id(0)
#define DEFINE(suffix, T) \\
    kernel void read_##suffix(global T *out, read_only image2d_t in) { out[INDEX] = read_image##suffix(in, AT); } \\
    kernel void write_##suffix(global T *in, write_only image2d_t out) { write_image##suffix(out, AT, in[INDEX]); }
DEFINE(f, float4) DEFINE(i, int4) DEFINE(ui, uint4)
"""

# Type in C, type in the API, size in API order, filtered dimensions, and the swizzle of its coordinates.
SHAPES = {
    "1d": (KIND.IMAGE1D, (7,), 1, "x"),
    "1d_array": (KIND.IMAGE1D_ARRAY, (7, 3), 1, "xy"),
    "2d": (KIND.IMAGE2D, (7, 5), 2, "xy"),
    "2d_array": (KIND.IMAGE2D_ARRAY, (7, 5, 3), 2, "xyzw"),
    "3d": (KIND.IMAGE3D, (7, 5, 4), 3, "xyzw"),
}


def color_formats():
    formats = cl.get_supported_image_formats(harness.context(), cl.mem_flags.READ_WRITE, KIND.IMAGE2D)
    assert len(formats) == 88
    return [(f.channel_order, f.channel_data_type) for f in formats if f.channel_order != DEPTH]


def color_type(data_type):
    return ("i", np.int32) if data_type in SIGNED else ("ui", np.uint32) if data_type in UNSIGNED else ("f", np.float32)


def random_pixels(order, data_type, size, misalignment=0):
    dtype = np.dtype(STORED[data_type])
    shape = (*size[::-1], len(CHANNELS[order]))
    pixels = (
        np.zeros(np.prod(shape) * dtype.itemsize + misalignment, np.uint8)[misalignment:].view(dtype).reshape(shape)
    )
    rng = np.random.default_rng(3)
    pixels[:] = rng.normal(size=shape) if dtype.kind == "f" else rng.integers(1 << 32, size=shape).astype(dtype)
    return pixels


def image_over(pixels, order, data_type, kind=KIND.IMAGE2D, parent=None):
    """An image that uses the memory of `pixels`, or of `parent`."""
    size = pixels.shape[-2::-1]
    desc = cl.ImageDescriptor()
    desc.image_type, desc.shape, desc.array_size, desc.pitches, desc.buffer = kind, size, size[-1], (0, 0), parent
    flags, hostbuf = (0, None) if parent else (cl.mem_flags.USE_HOST_PTR, pixels)
    image = cl.Image.__new__(cl.Image)
    cl.Image._custom_init(image, harness.context(), flags, cl.ImageFormat(order, data_type), desc, hostbuf)
    return image


def decode(pixels, order, data_type):
    values = pixels.astype(np.float64)
    if data_type in FRACTIONS:
        values = np.maximum(values / np.iinfo(pixels.dtype).max, -1)
    colors = np.zeros((*pixels.shape[:-1], 4)) + np.array([0, 0, 0, 1])
    for position, channel in enumerate(CHANNELS[order]):
        colors[..., COMPONENTS[channel]] = values[..., [position]]
    if order in (ORDER.sRGBA, ORDER.sBGRA):
        rgb = colors[..., :3]
        rgb[:] = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    return colors


def encode(colors, order, data_type):
    dtype = np.dtype(STORED[data_type])
    if order in (ORDER.sRGBA, ORDER.sBGRA):
        colors = np.nan_to_num(colors).clip(0, 1).astype(np.float64)
        rgb = colors[..., :3]
        rgb[:] = np.where(rgb < 0.0031308, rgb * 12.92, 1.055 * rgb ** (1 / 2.4) - 0.055)
    values = colors[..., [COMPONENTS[channel][0] for channel in CHANNELS[order]]]
    if data_type in FRACTIONS:
        values = np.rint(np.nan_to_num(values).clip(-1, 1) * np.iinfo(dtype).max)
    return (values if dtype.kind == "f" else values.clip(np.iinfo(dtype).min, np.iinfo(dtype).max)).astype(dtype)


def random_colors(dtype, shape):
    rng = np.random.default_rng(4)
    if dtype == np.float32:
        colors = rng.uniform(-1.5, 1.5, shape).astype(dtype)
        colors.flat[:8] = [np.nan, np.inf, -np.inf, 1, 0, -1, 0.5, np.nan]
        return colors
    return rng.integers(1 << 32, size=shape).astype(dtype) >> rng.integers(32, size=shape).astype(dtype)


@pytest.mark.parametrize("misalignment", [0, 1])
def test_every_format_in_kernels(misalignment):
    size = (13, 3)
    for order, data_type in color_formats():
        suffix, dtype = color_type(data_type)
        pixels = random_pixels(order, data_type, size, misalignment)
        image = image_over(pixels, order, data_type)
        colors = np.empty((3, 13, 4), dtype)
        run_kernel(FORMAT_KERNELS, colors, image, size=size, name=f"read_{suffix}")
        tolerance = 2e-7 if data_type in FRACTIONS else 0
        np.testing.assert_allclose(
            colors, decode(pixels, order, data_type), tolerance, err_msg=f"{order:x} {data_type:x}"
        )

        colors = random_colors(dtype, colors.shape)
        run_kernel(FORMAT_KERNELS, colors, image, size=size, name=f"write_{suffix}")
        np.testing.assert_array_equal(pixels, encode(colors, order, data_type), f"{order:x} {data_type:x}")


def test_every_format_in_fills(queue):
    for order, data_type in color_formats():
        pixels = random_pixels(order, data_type, (9, 4))
        color = random_colors(color_type(data_type)[1], (3, 4))[2]
        expected = pixels.copy()
        expected[1:3, 2:7] = encode(color, order, data_type)
        cl.enqueue_fill_image(queue, image_over(pixels, order, data_type), color, (2, 1), (5, 2)).wait()
        np.testing.assert_array_equal(pixels, expected, f"{order:x} {data_type:x}")


def taps(coordinate, size, normalized, addressing, linear):
    """The indices and weights along one axis."""
    if addressing == ADDRESS.REPEAT:
        coordinate = coordinate - np.floor(coordinate)
    elif addressing == ADDRESS.MIRRORED_REPEAT:
        coordinate = abs(coordinate - 2 * np.rint(coordinate / 2))
    position = coordinate * (size if normalized else 1) - 0.5 * linear
    index = np.floor(position).astype(int)
    pairs = [(index, 1 - position + index), (index + 1, position - index)] if linear else [(index, np.ones(len(index)))]
    if addressing == ADDRESS.REPEAT:
        return [(i % size, weight) for i, weight in pairs]
    return [
        (i.clip(0, size - 1), weight * ((addressing != ADDRESS.CLAMP) | (i >= 0) & (i < size))) for i, weight in pairs
    ]


def sample(colors, rank, coordinates, *sampler):
    size = colors.shape[-2::-1]
    axes = [taps(coordinates[:, axis], size[axis], *sampler) for axis in range(rank)]
    if len(size) > rank:
        axes.append([(np.rint(coordinates[:, rank]).astype(int).clip(0, size[rank] - 1), 1)])
    total = 0
    for corner in itertools.product(*axes):
        indices, weights = zip(*corner, strict=True)
        total = total + colors[indices[::-1]] * np.prod(np.broadcast_arrays(*weights), axis=0)[:, None]
    return total


@pytest.mark.parametrize("shape", SHAPES)
def test_every_sampler(context, shape):
    kind, size, rank, swizzle = SHAPES[shape]
    source = f"""kernel void k(global float4 *out, global float4 *at, read_only image{shape}_t image, sampler_t s) {{
        out[get_global_id(0)] = read_imagef(image, s, at[get_global_id(0)].{swizzle});
    }}"""
    clamps = [ADDRESS.CLAMP_TO_EDGE, ADDRESS.CLAMP]
    modes = [(False, mode) for mode in clamps] + [
        (True, mode) for mode in (*clamps, ADDRESS.REPEAT, ADDRESS.MIRRORED_REPEAT)
    ]
    formats = [
        (ORDER.RGBA, TYPE.FLOAT),
        (ORDER.BGRA, TYPE.UNORM_INT8),
        (ORDER.R, TYPE.UNORM_INT8),
        (ORDER.RG, TYPE.HALF_FLOAT),
    ]
    for (normalized, addressing), linear, image_format in itertools.product(modes, (False, True), formats):
        pixels = random_pixels(*image_format, size)
        # Multiples of 1/64 keep the arithmetic exact, and land on the edges of pixels too.
        coordinates = np.random.default_rng(5).integers(-150, 200 if normalized else 600, (301, 4)) / 64
        expected = sample(decode(pixels, *image_format), rank, coordinates, normalized, addressing, linear)
        if "A" not in CHANNELS[image_format[0]]:
            expected[:, 3] = 1
        sampler = cl.Sampler(
            context, normalized, addressing, cl.filter_mode.LINEAR if linear else cl.filter_mode.NEAREST
        )
        got = np.empty(coordinates.shape, np.float32)
        run_kernel(source, got, coordinates.astype(np.float32), image_over(pixels, *image_format, kind), sampler)
        np.testing.assert_allclose(
            got, expected, atol=1e-6, err_msg=str((normalized, addressing, linear, image_format))
        )


def test_wild_coordinates_stay_inside_the_image():
    source = """kernel void k(global float *out, global const float *at, read_write image2d_t image,
                              read_only image2d_t same) {
        const sampler_t s = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
        size_t i = get_global_id(0);
        write_imagef(image, (int2)(as_int(at[i]), 0), 9);
        out[i] = read_imagef(same, s, (float2)(at[i])).x + read_imagef(image, (int2)(as_int(at[i]))).x;
    }"""
    surroundings = np.full((3, 4, 4, 1), 100, np.float32)
    surroundings[1] = 1
    at = np.array([np.nan, np.inf, -np.inf, 1e30, -1e30, -1, 2], np.float32)
    got = np.empty_like(at)
    image = image_over(surroundings[1], ORDER.R, TYPE.FLOAT)
    run_kernel(source, got, at, image, image, options="-cl-std=CL3.0")
    assert (got == 2).all()
    assert not (surroundings == 9).any()


def test_depth_half_buffer_and_3d_images_with_their_queries(context):
    source = """#pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void k(global int *facts, read_only image2d_array_depth_t depth, read_only image1d_buffer_t line,
                  write_only image3d_t out) {
        int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
        write_imageh(out, at, (half)read_imagef(depth, at) + read_imageh(line, at.x));
        vstore4(get_image_dim(out), 0, facts);
        vstore4((int4)(get_image_array_size(depth), get_image_width(line), get_image_channel_order(depth),
                       get_image_channel_data_type(out)), 1, facts);
    }"""
    depth = random_pixels(DEPTH, TYPE.FLOAT, (5, 4, 3))
    line = random_pixels(ORDER.RGBA, TYPE.HALF_FLOAT, (6,))
    out = np.zeros((3, 4, 5, 4), np.float16)
    buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=line)
    facts = np.zeros(8, np.int32)
    images = [
        image_over(depth, DEPTH, TYPE.FLOAT, KIND.IMAGE2D_ARRAY),
        image_over(line, ORDER.RGBA, TYPE.HALF_FLOAT, KIND.IMAGE1D_BUFFER, buffer),
        image_over(out, ORDER.RGBA, TYPE.HALF_FLOAT, KIND.IMAGE3D),
    ]
    run_kernel(source, facts, *images, size=(5, 4, 3), options="-cl-std=CL3.0")
    assert np.array_equal(out, depth.astype(np.float16) + line[:5])
    assert facts.tolist() == [5, 4, 3, 0, 3, 6, DEPTH, TYPE.HALF_FLOAT]


def test_transfers_between_host_images_and_buffers(queue):
    image_format = (ORDER.RG, TYPE.UNSIGNED_INT16)
    data = random_pixels(*image_format, (9, 6, 4))
    volume = cl.create_image(
        queue.context, cl.mem_flags.COPY_HOST_PTR, cl.ImageFormat(*image_format), (8, 5, 4), data.strides[1::-1], data
    )
    layers = np.zeros((2, 3, 4, 2), np.uint16)
    array = image_over(layers, *image_format, KIND.IMAGE2D_ARRAY)
    cl.enqueue_copy(queue, array, volume, src_origin=(3, 2, 1), dest_origin=(0, 0, 0), region=(4, 3, 2)).wait()
    assert np.array_equal(layers, data[1:3, 2:5, 3:7])

    buffer = cl.Buffer(queue.context, 0, layers.nbytes)
    plane = np.empty((6, 4, 2), np.uint16)
    cl.enqueue_copy(queue, buffer, array, offset=0, origin=(0, 0, 0), region=(4, 3, 2))
    cl.enqueue_copy(queue, plane, image_over(plane, *image_format, parent=buffer), origin=(0, 0), region=(4, 6))
    assert np.array_equal(plane.ravel(), layers.ravel())
