"""Calls to the math library."""

import numpy as np

from job import Job, reals


def activations() -> Job:
    n = 1 << 20
    x = reals(n, low=-6, high=6)
    source = """
    kernel void activate(global float *out, global const float *in, int n) {
        int i = get_global_id(0);
        if (i >= n) return;
        float x = in[i];
        out[i] = 0.5f * x * (1 + tanh(0.8f * x)) + 1 / (1 + exp(-x)) + log1p(exp(x));
    }"""
    return Job(source, 0.5 * x * (1 + np.tanh(0.8 * x)) + 1 / (1 + np.exp(-x)) + np.log1p(np.exp(x)), [x, n], (n,))


def great_circles() -> Job:
    n = 1 << 19
    points = reals(n, 2, low=-1.5, high=1.5, dtype=np.float64)
    source = """
    kernel void distance_to(global double *out, global const double2 *points) {
        double2 p = points[get_global_id(0)];
        double a = sin((p.x - 0.9) / 2), b = sin((p.y - 0.2) / 2);
        out[get_global_id(0)] = 2 * asin(sqrt(a * a + cos(p.x) * cos(0.9) * b * b));
    }"""
    x, y = points.T
    answer = 2 * np.arcsin(np.sqrt(np.sin((x - 0.9) / 2) ** 2 + np.cos(x) * np.cos(0.9) * np.sin((y - 0.2) / 2) ** 2))
    return Job(source, answer, [points], (n,), tolerance=1e-12)


def fourier_sums() -> Job:
    n = 1536
    signal = reals(n, low=-1, high=1)
    source = """
    kernel void transform(global float2 *out, global const float *signal, int n) {
        int k = get_global_id(0);
        float2 sum = 0;
        for (int t = 0; t < n; t++) {
            float angle = -2 * M_PI_F * (k * t % n) / n;
            sum += signal[t] * (float2)(cos(angle), sin(angle));
        }
        out[k] = sum;
    }"""
    return Job(source, np.fft.fft(signal).view(np.float32), [signal, n], (n,), (64,))


def shade_pixels() -> Job:
    n = 1 << 19
    normals = reals(n, 4, low=0.1)
    source = """
    kernel void shade(global float4 *out, global const float4 *normals) {
        float3 normal = normalize(normals[get_global_id(0)].xyz);
        float light = clamp(dot(normal, (float3)(0.6f, 0.0f, 0.8f)), 0.0f, 1.0f);
        out[get_global_id(0)] = (float4)(pow(normal * light, (float3)(1 / 2.2f)), 1);
    }"""
    unit = normals[:, :3] / np.linalg.norm(normals[:, :3], axis=1, keepdims=True)
    answer = np.ones_like(normals)
    answer[:, :3] = (unit * (unit @ [0.6, 0, 0.8]).clip(0, 1)[:, None]) ** (1 / 2.2)
    return Job(source, answer, [normals], (n,))


def normal_deviates() -> Job:
    n = 1 << 20
    u = reals(n, 2, low=0.001)
    source = """
    kernel void transform(global float2 *out, global const float2 *in) {
        float2 u = in[get_global_id(0)];
        float cosine, sine = sincos(2 * M_PI_F * u.y, &cosine);
        out[get_global_id(0)] = sqrt(-2 * log(u.x)) * (float2)(cosine, sine);
    }"""
    answer = np.sqrt(-2 * np.log(u[:, 0])) * np.exp(2j * np.pi * u[:, 1])
    return Job(source, answer.astype(np.complex64).view(np.float32).reshape(n, 2), [u], (n,))


def reaction_rates() -> Job:
    n = 1 << 18
    heat = reals(n, low=300, high=3000, dtype=np.float64)
    source = """
    kernel void rates(global double *out, global const double *heat) {
        double t = heat[get_global_id(0)], sum = 0;
        for (int r = 1; r <= 3; r++) sum += pow(t, 0.4 * r) * exp(-900.0 * r / t);
        out[get_global_id(0)] = log10(sum);
    }"""
    answer = np.log10(sum(heat ** (0.4 * r) * np.exp(-900.0 * r / heat) for r in (1, 2, 3)))
    return Job(source, answer, [heat], (n,), tolerance=1e-13)


def sun_positions() -> Job:
    n = 1 << 19
    latitude, day = reals(n, low=-1), reals(n, high=365)
    source = """
    kernel void daylight(global float *out, global const float *latitude, global const float *day) {
        size_t i = get_global_id(0);
        float tilt = asin(0.3978f * sinpi(2 * (day[i] - 81) / 365));
        out[i] = 24 * acospi(clamp(-tan(latitude[i]) * tan(tilt), -1.0f, 1.0f));
    }"""
    tilt = np.arcsin(0.3978 * np.sin(2 * np.pi * (day - 81) / 365))
    answer = 24 / np.pi * np.arccos(-np.tan(latitude) * np.tan(tilt))
    return Job(source, answer.astype(np.float32), [latitude, day], (n,))


def mixture_likelihoods() -> Job:
    n, parts = 1 << 17, 6
    x, means = reals(n, low=-4, high=4, dtype=np.float64), reals(parts, low=-3, high=3, dtype=np.float64)
    source = """
    double log_add(double a, double b) { return fmax(a, b) + log1p(exp(-fabs(a - b))); }
    kernel void score(global double *out, global const double *x, global const double *means, int parts) {
        double total = -INFINITY;
        for (int p = 0; p < parts; p++) total = log_add(total, -0.5 * pown(x[get_global_id(0)] - means[p], 2));
        out[get_global_id(0)] = total;
    }"""
    answer = np.logaddexp.reduce(-0.5 * (x - means[:, None]) ** 2)
    return Job(source, answer, [x, means, parts], (n,), tolerance=1e-13)


JOBS = [
    activations,
    great_circles,
    fourier_sums,
    shade_pixels,
    normal_deviates,
    reaction_rates,
    sun_positions,
    mixture_likelihoods,
]
