/* The source of format1.bin, built with -cl-std=CL2.0. The binary must never be made again. */
typedef struct {
    char tag;
    float scale;
} settings;

constant int weights[4] = {1, 2, 3, 4};
global atomic_int groups_done = 100;

kernel void mix_up(global float *values, local float *mirror, settings given)
{
    size_t i = get_local_id(0);
    mirror[get_local_size(0) - 1 - i] = values[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    float2 pair = (float2)(mirror[i], weights[i % 4]);
    values[get_global_id(0)] = sqrt(dot(pair, pair)) * given.scale + work_group_reduce_add(given.tag);
    if (i == 0)
        atomic_fetch_add(&groups_done, 1);
}

kernel void report(void)
{
    printf("%d %v2d\n", atomic_load(&groups_done), (int2)(1, 2));
}
