kernel void scale(global int *values, int factor)
{
    int i = get_global_id(0);
    int product = values[i] * factor;
#ifdef SHARED
    local int products[8];
    products[i] = product;
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    values[i] = product;
}
