/*
 * What the built-in library cannot say in OpenCL C. The compiler knows these functions by the part of their name
 * that starts at `__weft_`, and replaces every call when it builds the loops over work-items.
 */
#ifndef WEFTCL_BUILTINS_PRIMITIVES_H
#define WEFTCL_BUILTINS_PRIMITIVES_H

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define WEFT_QUERY __attribute__((const))
#define WEFT_PER_DIMENSION(name)              \
    WEFT_QUERY ulong __weft_##name##_0(void); \
    WEFT_QUERY ulong __weft_##name##_1(void); \
    WEFT_QUERY ulong __weft_##name##_2(void)

WEFT_PER_DIMENSION(global_id);
WEFT_PER_DIMENSION(local_id);
WEFT_PER_DIMENSION(group_id);
WEFT_PER_DIMENSION(local_size);
WEFT_PER_DIMENSION(enqueued_local_size);
WEFT_PER_DIMENSION(global_size);
WEFT_PER_DIMENSION(global_offset);
WEFT_PER_DIMENSION(group_count);
WEFT_QUERY ulong __weft_local_linear_id(void);
WEFT_QUERY ulong __weft_work_dim(void);

/* The `struct kernel_launch`, which every `__weft_host_*` function of the library takes first. */
WEFT_QUERY global void *__weft_launch(void);

/* 256 bytes of local memory, aligned to 128, for work-group functions. */
WEFT_QUERY local void *__weft_group_slot(void);

WEFT_QUERY bool __weft_is_local(const void *pointer);
WEFT_QUERY bool __weft_is_private(const void *pointer);

void __weft_barrier(void);

/* Ends the work-item. */
__attribute__((noreturn)) void __weft_exit(void);

/*
 * Lanes. A group runs on one thread, a vector of work-items at a time, in the order of their local linear ids: between
 * two barriers, one vector ends before the next starts. In a kernel that sees sub-groups, a vector is a sub-group.
 * Any other kernel may have a short vector at the end of each row. The functions below involve only the lanes that
 * reach them.
 */
WEFT_QUERY ulong __weft_lane_id(void);
WEFT_QUERY ulong __weft_lane_count(void); /* a power of two up to 64, known at compile time */

/* Keeps the optimizer from moving memory accesses across it. */
void __weft_lanes_barrier(void);

/* Bit i is set if lane i passes true. */
ulong __weft_lanes_ballot(bool predicate);

#define WEFT_LANES __attribute__((overloadable))

/*
 * `reduce` combines each aligned cluster of lanes; the size is a constant power of two, or 0 for all lanes.
 * `scan` is inclusive and `prescan` exclusive. `min` and `max` are signed on integers and ignore NaN on floats.
 */
#define WEFT_LANES_OPERATION(type, op)                                                  \
    WEFT_LANES type __weft_lanes_reduce_##op(type x, type identity, uint cluster_size); \
    WEFT_LANES type __weft_lanes_scan_##op(type x, type identity);                      \
    WEFT_LANES type __weft_lanes_prescan_##op(type x, type identity)

/* `shuffle` takes `lane` modulo the lane count; `first` is the value in the lowest lane. */
#define WEFT_LANES_NUMBER(type)                              \
    WEFT_LANES type __weft_lanes_shuffle(type x, uint lane); \
    WEFT_LANES type __weft_lanes_first(type x);              \
    WEFT_LANES_OPERATION(type, add);                         \
    WEFT_LANES_OPERATION(type, mul);                         \
    WEFT_LANES_OPERATION(type, min);                         \
    WEFT_LANES_OPERATION(type, max)

#define WEFT_LANES_INTEGER(type)      \
    WEFT_LANES_NUMBER(type);          \
    WEFT_LANES_OPERATION(type, umin); \
    WEFT_LANES_OPERATION(type, umax); \
    WEFT_LANES_OPERATION(type, and);  \
    WEFT_LANES_OPERATION(type, or);   \
    WEFT_LANES_OPERATION(type, xor)

WEFT_LANES_INTEGER(char);
WEFT_LANES_INTEGER(uchar);
WEFT_LANES_INTEGER(short);
WEFT_LANES_INTEGER(ushort);
WEFT_LANES_INTEGER(int);
WEFT_LANES_INTEGER(uint);
WEFT_LANES_INTEGER(long);
WEFT_LANES_INTEGER(ulong);
WEFT_LANES_NUMBER(half);
WEFT_LANES_NUMBER(float);
WEFT_LANES_NUMBER(double);

#endif
