"""Branches, loops and addresses that depend on the data."""

import zlib

import numpy as np

from job import Job, reals, whole


def collatz_steps() -> Job:
    n = 100_000
    source = """
    kernel void steps(global int *out) {
        ulong x = get_global_id(0) + 1;
        int count = 0;
        for (; x != 1; count++) x = x % 2 ? 3 * x + 1 : x / 2;
        out[get_global_id(0)] = count;
    }"""
    x, answer = np.arange(1, n + 1), np.zeros(n, np.int32)
    while (going := x != 1).any():
        x = np.where(going, np.where(x % 2, 3 * x + 1, x // 2), 1)
        answer += going
    return Job(source, answer, [], (n,))


def table_checksums() -> Job:
    n, length = 32768, 96
    data = whole(n, length, below=256, dtype=np.uint8)
    table = np.array([zlib.crc32(bytes([byte]), 2**32 - 1) ^ (2**32 - 1) for byte in range(256)], np.uint32)
    source = """
    kernel void checksum(global uint *out, global const uchar *data, constant uint *table, int length) {
        global const uchar *mine = data + get_global_id(0) * length;
        uint crc = ~0u;
        for (int i = 0; i < length; i++) crc = table[(crc ^ mine[i]) & 255] ^ crc >> 8;
        out[get_global_id(0)] = ~crc;
    }"""
    return Job(source, np.array([zlib.crc32(row) for row in data], np.uint32), [data, table, length], (n,))


def decision_forest() -> Job:
    n, trees, depth = 32768, 12, 8
    samples, limits, features = reals(n, 16), reals(trees, 2 << depth), whole(trees, 2 << depth, below=16)
    source = """
    kernel void vote(global float *out, global const float *samples, global const float *limits,
                     global const int *features, int trees) {
        int i = get_global_id(0);
        float sum = 0;
        for (int t = 0; t < trees; t++) {
            int node = 1;
            while (node < 256)
                node = 2 * node + (samples[16 * i + features[512 * t + node]] > limits[512 * t + node]);
            sum += limits[512 * t + node];
        }
        out[i] = sum;
    }"""
    answer = np.zeros(n, np.float32)
    for limit, feature in zip(limits, features, strict=True):
        node = np.ones(n, int)
        for _ in range(depth):
            node = 2 * node + (samples[np.arange(n), feature[node]] > limit[node])
        answer += limit[node]
    return Job(source, answer, [samples, limits, features, trees], (n,))


def edit_distances() -> Job:
    n, length = 8192, 24
    words, pattern = whole(n, length, below=4, dtype=np.uint8), whole(length, below=4, dtype=np.uint8)
    source = """
    kernel void edits(global int *out, global const uchar *words, constant uchar *pattern, int length) {
        int row[33];
        for (int j = 0; j <= length; j++) row[j] = j;
        for (int i = 0; i < length; i++) {
            uchar letter = words[get_global_id(0) * length + i];
            int corner = row[0]++;
            for (int j = 1; j <= length; j++) {
                int best = min(min(row[j], row[j - 1]) + 1, corner + (letter != pattern[j - 1]));
                corner = row[j];
                row[j] = best;
            }
        }
        out[get_global_id(0)] = row[length];
    }"""
    row = np.tile(np.arange(length + 1, dtype=np.int32)[:, None], n)
    for letters in words.T:
        above = row.copy()
        row[0] += 1
        for j in range(1, length + 1):
            row[j] = np.minimum(np.minimum(above[j], row[j - 1]) + 1, above[j - 1] + (letters != pattern[j - 1]))
    return Job(source, row[length], [words, pattern, length], (n,))


def private_counts() -> Job:
    n, length = 16384, 200
    data = whole(length, n, below=64, dtype=np.uint8)
    source = """
    kernel void commonest(global int *out, global const uchar *data, int length) {
        ushort counts[64] = {0};
        for (int i = 0; i < length; i++) counts[data[i * get_global_size(0) + get_global_id(0)]]++;
        int best = 0;
        for (int value = 1; value < 64; value++)
            if (counts[value] > counts[best]) best = value;
        out[get_global_id(0)] = best;
    }"""
    return Job(source, np.array([np.bincount(column).argmax() for column in data.T], np.int32), [data, length], (n,))


def common_divisors() -> Job:
    n = 1 << 17
    a, b = whole(2, n, below=2**31, dtype=np.uint32)
    source = """
    kernel void gcd(global uint *out, global const uint *left, global const uint *right) {
        uint a = left[get_global_id(0)], b = right[get_global_id(0)];
        while (b) { uint rest = a % b; a = b; b = rest; }
        out[get_global_id(0)] = a;
    }"""
    return Job(source, np.gcd(a, b), [a, b], (n,), (64,))


def hash_lookups() -> Job:
    n, slots = 1 << 18, 1 << 16
    table = np.full(slots, -1, np.int32)
    for key in range(0, 60000, 2):
        slot = key * 2654435761 % 2**32 >> 16
        while table[slot] >= 0:
            slot = (slot + 1) % slots
        table[slot] = key
    keys = whole(n, below=60000)
    source = """
    kernel void contains(global int *out, global const int *table, global const int *keys) {
        int key = keys[get_global_id(0)];
        for (uint slot = key * 2654435761u >> 16;; slot = (slot + 1) & 0xffff) {
            if (table[slot] == key) { out[get_global_id(0)] = 1; return; }
            if (table[slot] < 0) break;
        }
        out[get_global_id(0)] = 0;
    }"""
    return Job(source, 1 - keys % 2, [table, keys], (n,))


def points_in_polygon() -> Job:
    n, corners = 1 << 16, 64
    points, polygon = whole(n, 2, below=1000), whole(corners, 2, below=1000)
    source = """
    kernel void contains(global uchar *out, global const int2 *points, global const int2 *polygon, int corners) {
        int2 p = points[get_global_id(0)];
        bool inside = false;
        for (int i = 0, j = corners - 1; i < corners; j = i++) {
            int2 a = polygon[i], b = polygon[j];
            if ((a.y > p.y) == (b.y > p.y)) continue;
            if (p.x < a.x + (b.x - a.x) * (p.y - a.y) / (b.y - a.y)) inside = !inside;
        }
        out[get_global_id(0)] = inside;
    }"""
    x, y = points.T
    inside = np.zeros(n, np.uint8)
    for (ax, ay), (bx, by) in zip(polygon, np.roll(polygon, 1, 0), strict=True):
        if ay != by:
            inside ^= ((ay > y) != (by > y)) & (x < ax + np.trunc((bx - ax) * (y - ay) / (by - ay)))
    return Job(source, inside, [points, polygon, corners], (n,), (64,))


def set_roots() -> Job:
    n = 1 << 19
    parents = np.maximum(np.arange(n) - whole(n, below=30000) * (reals(n) < 0.9), 0).astype(np.uint32)
    source = """
    kernel void find(global uint *out, global const uint *parents) {
        uint node = get_global_id(0);
        while (parents[node] != node) node = parents[node];
        out[get_global_id(0)] = node;
    }"""
    roots = parents
    for _ in range(10):
        roots = roots[roots]
    return Job(source, roots, [parents], (n,))


JOBS = [
    collatz_steps,
    table_checksums,
    decision_forest,
    edit_distances,
    private_counts,
    common_divisors,
    hash_lookups,
    points_in_polygon,
    set_roots,
]
