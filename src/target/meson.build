# The tests also link AArch64's parts into a compiler that runs on any machine.
aarch64_description = files('aarch64/cpu.c', 'aarch64/tuning.c', 'aarch64/vector_unit.c')
aarch64_relocation = files('aarch64/relocation.c')
back_ends = {
    'x86': {'source': files('x86/back_end.c'), 'components': ['x86codegen', 'x86asmparser']},
    'aarch64': {'source': files('aarch64/back_end.c'), 'components': ['aarch64codegen', 'aarch64asmparser']},
}

target_sources = files('names.c', instruction_set / 'legs.c') + {
    'x86': files('x86/cpu.c', 'x86/host.c', 'x86/relocation.c', 'x86/tuning.c', 'x86/vector_unit.c'),
    'aarch64': aarch64_description + aarch64_relocation + files('aarch64/host.c'),
}[instruction_set]

# What `weftcl matrix` needs beside qemu: scripts, and libraries to preload by their names.
matrix_scripts = {'x86': files('x86/run-in-bochs.sh'), 'aarch64': []}[instruction_set]
matrix_modules = {'x86': {'bochs-gathers': files('x86/bochs_gathers.c')}, 'aarch64': {}}[instruction_set]
