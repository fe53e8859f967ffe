"""Work-groups that share local memory."""

import numpy as np

from job import Job, reals, whole


def row_softmax() -> Job:
    rows, columns = 2048, 1000
    x = reals(rows, columns, low=-4, high=4)
    source = """
    float combine(local float *room, float mine, bool is_max) {
        size_t me = get_local_id(0);
        room[me] = mine;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (size_t half_size = get_local_size(0) >> 1; half_size; half_size >>= 1) {
            if (me < half_size)
                room[me] = is_max ? fmax(room[me], room[me + half_size]) : room[me] + room[me + half_size];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        float total = room[0];
        barrier(CLK_LOCAL_MEM_FENCE);
        return total;
    }
    kernel void softmax(global float *out, global const float *in, int columns) {
        local float room[64];
        in += get_group_id(0) * columns;
        out += get_group_id(0) * columns;
        float top = -INFINITY, sum = 0;
        for (int j = get_local_id(0); j < columns; j += 64) top = fmax(top, in[j]);
        top = combine(room, top, true);
        for (int j = get_local_id(0); j < columns; j += 64) sum += out[j] = exp(in[j] - top);
        sum = combine(room, sum, false);
        for (int j = get_local_id(0); j < columns; j += 64) out[j] /= sum;
    }"""
    return Job(source, np.exp(x) / np.exp(x).sum(1, keepdims=True), [x, columns], (rows * 64,), (64,))


def blur_with_halo() -> Job:
    n = 1024
    image = reals(n, n)
    source = """
    kernel void blur(global float *out, global const float *in, int n) {
        local float tile[10][10];
        int x = get_local_id(0), y = get_local_id(1), left = get_group_id(0) * 8 - 1, top = get_group_id(1) * 8 - 1;
        for (int j = y; j < 10; j += 8)
            for (int i = x; i < 10; i += 8)
                tile[j][i] = in[clamp(top + j, 0, n - 1) * n + clamp(left + i, 0, n - 1)];
        barrier(CLK_LOCAL_MEM_FENCE);
        float sum = 0;
        for (int j = 0; j < 3; j++)
            for (int i = 0; i < 3; i++) sum += tile[y + j][x + i];
        out[get_global_id(1) * n + get_global_id(0)] = sum / 9;
    }"""
    answer = np.lib.stride_tricks.sliding_window_view(np.pad(image, 1, "edge"), (3, 3)).mean((2, 3))
    return Job(source, answer, [image, n], (n, n), (8, 8))


def blocked_product() -> Job:
    n = 512
    a, b = reals(2, n, n)
    source = """
    kernel void multiply(global float *c, global const float *a, global const float *b, int n) {
        local float left[32][32], right[32][32];
        int x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_group_id(1) * 32 + y;
        float sum[4] = {0};
        for (int t = 0; t < n; t += 32) {
            for (int w = 0; w < 4; w++) {
                left[y + 8 * w][x] = a[(row + 8 * w) * n + t + x];
                right[y + 8 * w][x] = b[(t + y + 8 * w) * n + column];
            }
            barrier(CLK_LOCAL_MEM_FENCE);
            for (int k = 0; k < 32; k++)
                for (int w = 0; w < 4; w++) sum[w] += left[y + 8 * w][k] * right[k][x];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        for (int w = 0; w < 4; w++) c[(row + 8 * w) * n + column] = sum[w];
    }"""
    return Job(source, a @ b, [a, b, n], (n, n // 4), (32, 8))


def sweep_scan() -> Job:
    n = 1 << 20
    values = whole(n, below=50)
    source = """
    kernel void scan(global int *out, global const int *in) {
        local int sums[256];
        int me = get_local_id(0), base = get_group_id(0) * 256, gap = 1;
        sums[2 * me] = in[base + 2 * me];
        sums[2 * me + 1] = in[base + 2 * me + 1];
        for (int pairs = 128; pairs > 0; pairs >>= 1, gap *= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (me < pairs) sums[gap * (2 * me + 2) - 1] += sums[gap * (2 * me + 1) - 1];
        }
        if (me == 0) sums[255] = 0;
        for (int pairs = 1; pairs < 256; pairs *= 2) {
            gap >>= 1;
            barrier(CLK_LOCAL_MEM_FENCE);
            if (me < pairs) {
                int low = gap * (2 * me + 1) - 1, high = low + gap, kept = sums[low];
                sums[low] = sums[high];
                sums[high] += kept;
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        out[base + 2 * me] = sums[2 * me];
        out[base + 2 * me + 1] = sums[2 * me + 1];
    }"""
    answer = values.reshape(-1, 256).cumsum(1, np.int32).ravel() - values
    return Job(source, answer, [values], (n // 2,), (128,))


def tiny_groups() -> Job:
    n = 1024
    image = reals(n, n)
    source = """
    kernel void centre(global float *out, global const float *in) {
        local float block[4][4];
        int x = get_local_id(0), y = get_local_id(1), at = get_global_id(1) * get_global_size(0) + get_global_id(0);
        block[y][x] = in[at];
        barrier(CLK_LOCAL_MEM_FENCE);
        float sum = 0;
        for (int i = 0; i < 16; i++) sum += block[i / 4][i % 4];
        out[at] = block[y][x] - sum / 16;
    }"""
    blocks = image.reshape(n // 4, 4, n // 4, 4)
    return Job(source, blocks - blocks.mean((1, 3), keepdims=True), [image], (n, n), (4, 4))


def walsh_transform() -> Job:
    n = 1 << 20
    values = whole(n, below=100)
    source = """
    kernel void transform(global int *out, global const int *in, int length) {
        local int v[512];
        int me = get_local_id(0), base = get_group_id(0) * length;
        v[me] = in[base + me];
        v[me + length / 2] = in[base + me + length / 2];
        for (int gap = length / 2; gap; gap >>= 1) {
            barrier(CLK_LOCAL_MEM_FENCE);
            int low = 2 * me - (me & (gap - 1)), a = v[low], b = v[low + gap];
            v[low] = a + b;
            v[low + gap] = a - b;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        out[base + me] = v[me];
        out[base + me + length / 2] = v[me + length / 2];
    }"""
    answer = values
    for gap in 2 ** np.arange(9):
        a, b = answer.reshape(-1, 2, gap).transpose(1, 0, 2)
        answer = np.stack([a + b, a - b], 1).ravel()
    return Job(source, answer, [values, 512], (n // 2,), (256,))


def group_argmax() -> Job:
    n = 1 << 21
    values = reals(n)
    source = """
    kernel void argmax(global uint *out, global const float *in) {
        local float best[128];
        local uint where[128];
        uint me = get_local_id(0);
        best[me] = in[get_global_id(0)];
        where[me] = me;
        for (uint gap = 1; gap < 128; gap *= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (me % (2 * gap) == 0 && best[me + gap] > best[me]) {
                best[me] = best[me + gap];
                where[me] = where[me + gap];
            }
        }
        if (me == 0) out[get_group_id(0)] = where[0];
    }"""
    return Job(source, values.reshape(-1, 128).argmax(1).astype(np.uint32), [values], (n,), (128,))


def radix_splits() -> Job:
    n = 1 << 18
    keys = whole(n, below=16, dtype=np.uint32)
    source = """
    uint count_before(local uint *sums, uint value) {
        uint me = get_local_id(0);
        sums[me] = 0;
        sums[128 + me] = value;
        for (uint gap = 1; gap < 128; gap <<= 1) {
            barrier(CLK_LOCAL_MEM_FENCE);
            uint sum = sums[128 + me] + sums[128 + me - gap];
            barrier(CLK_LOCAL_MEM_FENCE);
            sums[128 + me] = sum;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        return sums[128 + me] - value;
    }
    kernel void sort(global uint *out, global const uint *in) {
        local uint sums[256], keys[128];
        uint me = get_local_id(0), key = in[get_global_id(0)];
        for (uint bit = 0; bit < 4; bit++) {
            uint is_set = key >> bit & 1, clear_before = count_before(sums, !is_set);
            keys[is_set ? sums[255] + me - clear_before : clear_before] = key;
            barrier(CLK_LOCAL_MEM_FENCE);
            key = keys[me];
        }
        out[get_global_id(0)] = key;
    }"""
    return Job(source, np.sort(keys.reshape(-1, 128)).ravel(), [keys], (n,), (128,))


def relaxed_tiles() -> Job:
    n, sweeps = 720, 12
    a = reals(n, n)
    source = """
    kernel void relax(global float *out, global const float *in, int sweeps) {
        local float tile[2][12][12];
        int x = get_local_id(0), y = get_local_id(1), at = get_global_id(1) * get_global_size(0) + get_global_id(0);
        tile[0][y][x] = tile[1][y][x] = in[at];
        for (int s = 0; s < sweeps; s++) {
            barrier(CLK_LOCAL_MEM_FENCE);
            local float (*old)[12] = tile[s & 1];
            if (x > 0 && x < 11 && y > 0 && y < 11)
                tile[~s & 1][y][x] = (old[y][x - 1] + old[y][x + 1] + old[y - 1][x] + old[y + 1][x]) / 4;
        }
        out[at] = tile[sweeps & 1][y][x];
    }"""
    t = a.reshape(n // 12, 12, n // 12, 12).copy()
    inner = slice(1, -1)
    for _ in range(sweeps):
        total = t[:, inner, :, :-2] + t[:, inner, :, 2:] + t[:, :-2, :, inner] + t[:, 2:, :, inner]
        t[:, inner, :, inner] = total / 4
    return Job(source, t.reshape(n, n), [a, sweeps], (n, n), (12, 12))


JOBS = [
    row_softmax,
    blur_with_halo,
    blocked_product,
    sweep_scan,
    tiny_groups,
    walsh_transform,
    group_argmax,
    radix_splits,
    relaxed_tiles,
]
