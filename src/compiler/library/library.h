/* The built-in library, which the compiler embeds. See name.h for how its functions are named. */
#ifndef WEFTCL_COMPILER_LIBRARY_LIBRARY_H
#define WEFTCL_COMPILER_LIBRARY_LIBRARY_H

#include "compiler/ir/pass.h"

/* The answers to the questions in builtins/builtin.h. */
struct library_options {
    bool has_fma;
    bool orders_weakly;
    unsigned rsqrt_bits; /* builtins/math/native.cl asks this one */
    bool is_math_relaxed;
    bool flushes_denormals;
    unsigned image_layouts; /* builtins/image/image.h asks this one */
};

/* Whether the library defines or can derive a function. It only searches the index. */
bool library_has(struct arena *arena, const char *name);

/* What a call of the function adds to the traits of a kernel, as `enum kernel_trait`. */
uint32_t library_traits(struct arena *arena, const char *name);

/*
 * Needs:  a module fresh from Clang.
 * Leaves: the mangled declarations that the library has, under their portable names.
 */
void library_name_builtins(struct pass *pass);

/*
 * Needs:  a retargeted module.
 * Leaves: each used declaration that the library has as an internal function, `alwaysinline` unless it is `noinline`,
 *         and the `__weft_` primitives that those call as declarations. On failure `pass->error` is set.
 */
void library_link(struct pass *pass, const struct library_options *options);

#endif
