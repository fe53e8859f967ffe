/*
 * The kinds of metadata that describe a kernel in portable IR. Clang writes some and the SPIR-V reader all. Program
 * binaries hold these names, so they cannot change.
 */
#ifndef WEFTCL_ABI_PROGRAM_METADATA_H
#define WEFTCL_ABI_PROGRAM_METADATA_H

#define METADATA_ARGUMENT_ACCESS "kernel_arg_access_qual"
#define METADATA_ARGUMENT_NAME "kernel_arg_name"
#define METADATA_ARGUMENT_QUALIFIERS "kernel_arg_type_qual"
#define METADATA_ARGUMENT_TYPE "kernel_arg_type"
#define METADATA_GROUP_SIZE "reqd_work_group_size"
#define METADATA_GROUP_SIZE_HINT "work_group_size_hint"
#define METADATA_SUB_GROUP_COUNT "required_num_sub_groups"
#define METADATA_SUB_GROUP_SIZE "intel_reqd_sub_group_size"
#define METADATA_WIDTH_HINT "intel_vec_len_hint"
#define METADATA_VECTOR_TYPE_HINT "vec_type_hint"

/* A string attribute of a global variable: the name by which the host reads and writes it, besides its own. */
#define SPIRV_HOST_NAME_ATTRIBUTE "sycl-unique-id"

#endif
