/* What the library needs to know about a linked program. The numbers of the enumerations are stored in binaries. */
#ifndef WEFTCL_ABI_PROGRAM_DESCRIPTION_H
#define WEFTCL_ABI_PROGRAM_DESCRIPTION_H

#include "abi/program/wire.h"

/* The most that a kernel's argument block may hold. */
enum { KERNEL_MAX_ARGUMENT_BYTES = 1 << 20 };

enum argument_kind {
    ARGUMENT_VALUE,   /* a floating-point number, vector or struct */
    ARGUMENT_INTEGER, /* a scalar of 1, 2, 4 or 8 bytes, which a variant may pin (zero-extended) */
    ARGUMENT_GLOBAL,  /* this kind and the following take 8 bytes; abi/kernel.h says what they hold */
    ARGUMENT_CONSTANT,
    ARGUMENT_LOCAL,
    ARGUMENT_IMAGE,
    ARGUMENT_SAMPLER,
    ARGUMENT_PIPE,
    ARGUMENT_QUEUE,
    ARGUMENT_KIND_COUNT,
};

enum argument_access { ACCESS_NONE, ACCESS_READ_ONLY, ACCESS_WRITE_ONLY, ACCESS_READ_WRITE, ACCESS_COUNT };

/* The values of CL_KERNEL_ARG_TYPE_QUALIFIER. */
enum argument_qualifier {
    QUALIFIER_CONST = 1 << 0,
    QUALIFIER_RESTRICT = 1 << 1,
    QUALIFIER_VOLATILE = 1 << 2,
    QUALIFIER_PIPE = 1 << 3,
    /* Not one of those: a pipe has the attribute `intel_host_accessible`. */
    QUALIFIER_HOST_ACCESSIBLE = 1 << 8,
};

struct argument_description {
    uint32_t kind;       /* enum argument_kind */
    uint32_t size;       /* as sizeof gives it: a float3 takes 16 */
    uint32_t alignment;  /* a power of two up to KERNEL_MEMORY_ALIGNMENT */
    uint32_t offset;     /* in the argument block; set by lay_out_arguments() */
    uint32_t access;     /* enum argument_access, for images and pipes */
    uint32_t qualifiers; /* enum argument_qualifier */
    const char *name;    /* empty when unknown */
    const char *type_name;
};

enum kernel_flag {
    /* The local size must divide the global size. */
    KERNEL_UNIFORM_GROUPS = 1 << 0,
    /* Made by the compiler: the application cannot list or create it. */
    KERNEL_HIDDEN = 1 << 1,
    /* Takes no arguments; the library runs it as one work-item before any other kernel, in the order listed. */
    KERNEL_CONSTRUCTOR = 1 << 2,
    /* The same, when the program is released. */
    KERNEL_DESTRUCTOR = 1 << 3,
};

/* The second byte of the flags holds the kernel's intel_vec_len_hint, or 0. */
enum { KERNEL_WIDTH_HINT_SHIFT = 8 };

struct kernel_description {
    const char *name;
    const char *attributes; /* the answer to CL_KERNEL_ATTRIBUTES */
    uint32_t traits;        /* enum kernel_trait */
    uint32_t flags;         /* enum kernel_flag */
    /* Zeros where the kernel requires nothing. */
    uint32_t required_size[3];
    uint32_t required_sub_group_size;
    uint32_t required_sub_group_count;
    uint32_t compute_units[3]; /* the copies of an autorun kernel */
    uint64_t local_bytes;      /* of `local` variables */
    uint64_t private_bytes;
    uint64_t instruction_count; /* with all calls inlined, and before any optimization */
    uint32_t argument_bytes;    /* set by lay_out_arguments() */
    uint32_t argument_count;
    struct argument_description *arguments;
};

/* A variable that all kernels of the program share, or that the host may look up. */
struct variable_description {
    const char *name;      /* its global symbol in the data object, by which kernel objects refer to it */
    const char *host_name; /* another name that the host may use, or empty */
    uint64_t size;
};

/* A channel of the FPGA emulator, or one element of an array of them. */
struct channel_description {
    const char *name;      /* for reports, such as "channel c[1]" */
    const char *host_name; /* of a host pipe, or empty */
    const char *file;      /* of an I/O channel, or empty */
    /* The library stores its handle in this element of the variable. */
    const char *symbol;
    uint32_t index;
    uint32_t packet_bytes;
    uint32_t depth; /* 0 if none is declared */
};

struct program_description {
    uint32_t kernel_count;
    struct kernel_description *kernels;
    uint32_t variable_count; /* the program has a data object if this is not 0 */
    struct variable_description *variables;
    uint32_t channel_count;
    struct channel_description *channels;
};

static inline uint32_t kernel_width_hint(const struct kernel_description *kernel)
{
    return kernel->flags >> KERNEL_WIDTH_HINT_SHIFT & 0xff;
}

/* False when the arguments take more than KERNEL_MAX_ARGUMENT_BYTES. */
bool lay_out_arguments(struct kernel_description *kernel);

/* Reading checks the description and lays out the arguments. */
void wire_description(struct wire *wire, struct program_description *program);

#endif
