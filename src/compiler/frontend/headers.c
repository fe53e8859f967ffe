#include "compiler/frontend/headers.h"

#pragma clang diagnostic ignored "-Wc23-extensions"

static const char base[] = {
#embed "opencl-c-base.h" suffix(, )
#embed "../../builtins/intel_macros.h" suffix(, )
#embed "../../builtins/null_handles.h" suffix(, 0)
};

static const char extensions[] = {
#embed "../../builtins/declarations.h" suffix(, 0)
};

static const char numbers[] = {
#embed "../../builtins/intel_numbers.h" suffix(, 0)
};

static const char fpga[] = {
#embed "../../builtins/fpga.h" suffix(, 0)
};

const struct clang_file base_header = {"/<weftcl>/opencl-c-base.h", base, sizeof base - 1};
const struct clang_file extension_header = {"/<weftcl>/extensions.h", extensions, sizeof extensions - 1};
const struct clang_file intel_numbers_header = {"/<weftcl>/intel_numbers.h", numbers, sizeof numbers - 1};
const struct clang_file fpga_header = {"/<weftcl>/fpga.h", fpga, sizeof fpga - 1};
