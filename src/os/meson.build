os_sources = files('lock.c', 'arch' / instruction_set + '.c')
os_dependencies = [threads]
if host_machine.system() == 'windows'
    subdir('windows')
else
    subdir('linux')
endif
os_sources += files('arch/stack.c')

os_dep = declare_dependency(
    link_with: static_library('os', os_sources, include_directories: source_root, dependencies: os_dependencies),
    include_directories: source_root,
    dependencies: os_dependencies)
