kernel void scale(global int *values, int factor)
{
    int i = get_global_id(0);
    int product = values[i] * factor;
    values[i] = product;
}
