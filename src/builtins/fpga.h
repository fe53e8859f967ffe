/* The last header of every program for the FPGA emulator: cl_intel_channels, and the vendor's attributes and pragmas.
 */
#pragma clang system_header

/* This makes Clang accept `enable`. */
#pragma OPENCL EXTENSION cl_intel_channels : begin
#pragma OPENCL EXTENSION cl_intel_channels : end
#pragma OPENCL EXTENSION cl_intel_fpga_host_pipe : begin
#pragma OPENCL EXTENSION cl_intel_fpga_host_pipe : end

/* `ivdep`, `ii`, `loop_coalesce` and the others only guide the synthesis of hardware. */
#pragma clang diagnostic ignored "-Wunknown-pragmas"

#define INTELFPGA_CL 1
#define CLK_CHANNEL_MEM_FENCE 4
#define __fpga_reg(...) (__VA_ARGS__)

/* bridge/channel.cpp turns `channel T c` into a pointer to T, in an address space that nothing else has. */
#define channel __attribute__((__weft_channel))
typedef __attribute__((address_space(7))) void *__channel_handle;

#ifdef __cplusplus
extern "C" {
#endif
int __channel_read(__channel_handle, __private void *, uint, int, __constant const char *);
int __channel_write(__channel_handle, __private void *, uint, int, __constant const char *);
size_t __compute_id(uint);
#ifdef __cplusplus
}
#endif

#define get_compute_id(dimension) __compute_id(dimension)

#define __WEFT_TEXT(line) #line
#define __WEFT_PLACE(line) __FILE__ ":" __WEFT_TEXT(line)
#define __WEFT_MOVE(verb, c, packet, blocks) \
    (__channel_##verb(c, &(packet), sizeof(packet), blocks, __WEFT_PLACE(__LINE__)) == 0)
#define __WEFT_PACKET(c) __private __typeof_unqual__(*(c))

// clang-format off
#define read_channel_intel(c) \
    __extension__({ __WEFT_PACKET(c) __got = {}; (void)__WEFT_MOVE(read, c, __got, 1); __got; })
#define read_channel_nb_intel(c, valid) \
    __extension__({ __WEFT_PACKET(c) __got = {}; *(valid) = __WEFT_MOVE(read, c, __got, 0); __got; })
#define write_channel_intel(c, ...) \
    __extension__({ __WEFT_PACKET(c) __given = (__VA_ARGS__); (void)__WEFT_MOVE(write, c, __given, 1); })
#define write_channel_nb_intel(c, ...) \
    __extension__({ __WEFT_PACKET(c) __given = (__VA_ARGS__); (bool)__WEFT_MOVE(write, c, __given, 0); })
// clang-format on

/*
 * Clang lacks these attributes, and their names, such as `depth` and `memory`, are too common to be macros. So
 * `__attribute__` is one, which looks up each of its entries here. One that is listed becomes what follows the first
 * comma. compiler/fpga/annotations.c reads the annotations.
 */
#define __weft_attribute_autorun , __annotate__("autorun")
#define __weft_attribute_blocking , __annotate__("blocking")
#define __weft_attribute_depth(packets) , __annotate__("depth", (long)(packets))
#define __weft_attribute_intel_host_accessible , __annotate__("intel_host_accessible")
#define __weft_attribute_io(file) , __annotate__("io=" file)
#define __weft_attribute_num_compute_units(...) , __WEFT_UNITS(__VA_ARGS__, 1, 1, )
#define __WEFT_UNITS(x, y, z, ...) __annotate__("num_compute_units", (long)(x), (long)(y), (long)(z))

#define __weft_attribute___autorun__ __weft_attribute_autorun
#define __weft_attribute___blocking__ __weft_attribute_blocking
#define __weft_attribute___depth__ __weft_attribute_depth
#define __weft_attribute___io__ __weft_attribute_io
#define __weft_attribute___num_compute_units__ __weft_attribute_num_compute_units

/* These change no result. Their arguments, if any, end up behind the second comma. */
#define __weft_attribute_bank_bits , ,
#define __weft_attribute_bankwidth , ,
#define __weft_attribute_buffer_location , ,
#define __weft_attribute_cluster , ,
#define __weft_attribute_doublepump , ,
#define __weft_attribute_force_pow2_depth , ,
#define __weft_attribute_internal_max_block_ram_depth , ,
#define __weft_attribute_local_mem_size , ,
#define __weft_attribute_max_concurrency , ,
#define __weft_attribute_max_global_work_dim , ,
#define __weft_attribute_max_replicates , ,
#define __weft_attribute_max_work_group_size , ,
#define __weft_attribute_memory , ,
#define __weft_attribute_merge , ,
#define __weft_attribute_no_global_work_offset , ,
#define __weft_attribute_num_simd_work_items , ,
#define __weft_attribute_numbanks , ,
#define __weft_attribute_numports_readonly_writeonly , ,
#define __weft_attribute_numreadports , ,
#define __weft_attribute_numwriteports , ,
#define __weft_attribute_optimize_fmax , ,
#define __weft_attribute_optimize_ram_usage , ,
#define __weft_attribute_private_copies , ,
#define __weft_attribute_register , ,
#define __weft_attribute_scheduler_pipelining_effort_pct , ,
#define __weft_attribute_scheduler_target_fmax_mhz , ,
#define __weft_attribute_simple_dual_port , ,
#define __weft_attribute_singlepump , ,
#define __weft_attribute_stall_enable , ,
#define __weft_attribute_stall_free , ,
#define __weft_attribute_static_array_reset , ,
#define __weft_attribute_task , ,
#define __weft_attribute_use_stall_enable_clusters , ,
#define __weft_attribute_uses_global_work_offset , ,

#define __WEFT_SECOND_OF(first, second, ...) second
#define __WEFT_SECOND(...) __WEFT_SECOND_OF(__VA_ARGS__)
#define __WEFT_ENTRY(entry) __WEFT_SECOND(__weft_attribute_##entry, entry, )
#define __WEFT_ENTRIES(a, b, c, d, e, f, g, h, i, j, k, l, ...)                                               \
    __WEFT_ENTRY(a), __WEFT_ENTRY(b), __WEFT_ENTRY(c), __WEFT_ENTRY(d), __WEFT_ENTRY(e), __WEFT_ENTRY(f),     \
        __WEFT_ENTRY(g), __WEFT_ENTRY(h), __WEFT_ENTRY(i), __WEFT_ENTRY(j), __WEFT_ENTRY(k), __WEFT_ENTRY(l), \
        __VA_ARGS__
#define __WEFT_LIST(...) __WEFT_ENTRIES(__VA_ARGS__, , , , , , , , , , , , )
#define __attribute__(list) __attribute__((__WEFT_LIST list))
#define __attribute(list) __attribute__(list)
