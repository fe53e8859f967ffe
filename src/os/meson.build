os_sources = files('lock.c', 'arch' / instruction_set + '.c')
os_dependencies = [threads]
os_arguments = []
# What a program needs beside os_dep.
os_program_sources = []
os_program_dependencies = []
if windows
    subdir('windows')
else
    subdir('linux')
endif
os_sources += files('arch/stack.c')

os_dep = declare_dependency(
    link_with: static_library(
        'os', os_sources, c_args: os_arguments, include_directories: source_root, dependencies: os_dependencies),
    compile_args: os_arguments,
    include_directories: source_root,
    dependencies: os_dependencies)
