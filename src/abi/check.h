/* What a kernel that was compiled with checks and the library tell each other. */
#ifndef WEFTCL_ABI_CHECK_H
#define WEFTCL_ABI_CHECK_H

#include "abi/kernel.h"

enum check_action {
    CHECK_READ,
    CHECK_WRITE,
    CHECK_ATOMIC,
    CHECK_BARRIER,
    CHECK_END,
    /* What an unset value may decide. */
    CHECK_BRANCH,
    CHECK_ADDRESS,
    CHECK_RESULT,
};

/* A place in a kernel that does something checked. */
struct check_site {
    const char *kernel; /* demangled */
    const char *file;   /* empty if unknown */
    const char *text;   /* of the line; empty if the compiler did not have it */
    uint32_t line;
    uint32_t action; /* enum check_action */
};

/* An unknown object is memory that the library did not give out, or no memory at all. */
enum check_state { CHECK_LIVE, CHECK_FREED, CHECK_UNKNOWN };

#define CHECK_NO_ARGUMENT UINT64_MAX

struct check_object {
    const char *kind; /* such as "argument" */
    const char *name; /* may be empty */
    uint64_t argument;
    uint64_t state; /* enum check_state */
};

/* The size of an object whose bounds are not known. It starts at address 0. */
#define CHECK_UNBOUNDED (UINT64_C(1) << 63)
#define CHECK_NOT_LOCAL UINT64_MAX

/* Bits of `aliases`. A vague extent is not that of one object, so a variable of the kernel may lie within it. */
#define CHECK_VAGUE (UINT64_C(1) << 63)
#define CHECK_ALIASES_ANY (CHECK_VAGUE - 1)
#define CHECK_ALIASES_VARIABLES (UINT64_C(1) << 62)

static inline uint64_t check_argument_bit(uint64_t index)
{
    return UINT64_C(1) << index % 62;
}

struct check_extent {
    struct check_object object;
    uint64_t start;
    uint64_t size;
    uint64_t writable_size; /* 0 for a read-only object */
    /* Its position in the group's local memory, counting `local` arguments first and then variables. */
    uint64_t local_start;
    /* For global memory: the arguments that overlap it, itself included, and whether the program's variables may. */
    uint64_t aliases;
    /* A 1 for each bit that has been set, or NULL if all have. Always NULL for local memory. */
    unsigned char *shadow;
};

/* What the entry of such a kernel really gets. */
struct checked_launch {
    struct kernel_launch launch;
    const struct check_extent *arguments;
};

/* The object around a pointer that was read from memory, as far as the library can tell. Never NULL. */
#define HOST_CHECK_FIND_SYMBOL "__weft_host_check_find"
typedef KERNEL_CALL const struct check_extent *host_check_find_function(struct checked_launch *launch,
                                                                        uint64_t address);

/* Called in place of an access that is not allowed. The last three are the global id. */
#define HOST_CHECK_REFUSE_SYMBOL "__weft_host_check_refuse"
typedef KERNEL_CALL void host_check_refuse_function(struct checked_launch *launch, const struct check_site *site,
                                                    const struct check_object *object, int64_t offset, uint64_t bytes,
                                                    uint64_t object_size, uint64_t x, uint64_t y, uint64_t z);

/*
 * A `phase` is the group's linear id times 2^32, plus the number of barriers that the work-item has passed. An `item`
 * is a local linear id. For global memory, `item` is the global linear id, and the number of all barriers takes the
 * place of the group's id.
 */

/* Called before each barrier and at the end of each work-item; one lane stands for those in the same phase. */
#define HOST_CHECK_ARRIVE_SYMBOL "__weft_host_check_arrive"
typedef KERNEL_CALL void host_check_arrive_function(struct checked_launch *launch, const struct check_site *site,
                                                    uint64_t phase, uint64_t item);

enum check_race_flag {
    /* A published access comes before an acquired one that follows it; compiler/check/ordering.c says why. */
    CHECK_PUBLISHED = 1 << 0,
    CHECK_ACQUIRED = 1 << 1,
    /* An atomic exchange. A plain read beside it is the usual first guess of a compare-and-swap loop. */
    CHECK_EXCHANGES = 1 << 2,
};

enum { CHECK_MAX_GLOBAL_SITES = 65535 };

/* What is the same at each run of an access. A kernel has an array of these for local memory and one for global. */
struct check_race_site {
    struct check_site site;
    /* Every access in the array covers whole aligned blocks of 2^granule_shift bytes. */
    uint32_t granule_shift;
    uint32_t flags; /* enum check_race_flag */
    /* Work-items of one sub-group never race. It is 1 unless the kernel has a sub-group barrier. */
    uint32_t sub_group_size;
    uint32_t number; /* its place in the array */
};

/*
 * Called before an access that may race. `position` is its address in global memory, or counts as `local_start` does.
 * Only barriers that fence that memory count towards `phase`. Writes with the same `fingerprint` never race.
 */
#define HOST_CHECK_LOCAL_SYMBOL "__weft_host_check_local"
#define HOST_CHECK_GLOBAL_SYMBOL "__weft_host_check_global"
typedef KERNEL_CALL void host_check_race_function(struct checked_launch *launch, const struct check_race_site *site,
                                                  uint64_t position, uint64_t phase, uint64_t item,
                                                  uint64_t fingerprint, uint64_t bytes,
                                                  const struct check_object *object, uint64_t offset);

/* Notes a read of unset bits from local or global memory, which a later finding of the work-item then names. */
#define HOST_CHECK_UNSET_READ_SYMBOL "__weft_host_check_unset_read"
typedef KERNEL_CALL void host_check_unset_read_function(struct checked_launch *launch, const struct check_site *site,
                                                        const struct check_object *object, uint64_t offset, uint64_t x,
                                                        uint64_t y, uint64_t z);

/* Reports that an unset value decides something. The last three are the global id. */
#define HOST_CHECK_UNSET_SYMBOL "__weft_host_check_unset"
typedef KERNEL_CALL void host_check_unset_function(struct checked_launch *launch, const struct check_site *site,
                                                   uint64_t x, uint64_t y, uint64_t z);

/*
 * The shadow of the group's local memory, in which the variables take `variable_bytes` after the arguments; or NULL.
 * The second function also clears it, and is called by the first work-item of each group.
 */
#define HOST_CHECK_LOCAL_SHADOW_SYMBOL "__weft_host_check_local_shadow"
#define HOST_CHECK_CLEAR_LOCAL_SYMBOL "__weft_host_check_clear_local"
typedef KERNEL_CALL unsigned char *host_check_local_shadow_function(struct checked_launch *launch,
                                                                    uint64_t variable_bytes);

/* The fingerprint of what a copy writes. */
#define HOST_CHECK_FINGERPRINT_SYMBOL "__weft_host_check_fingerprint"
typedef KERNEL_CALL uint64_t host_check_fingerprint_function(const void *source, uint64_t bytes);

#endif
