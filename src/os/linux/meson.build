os_sources += files('cgroup.c', 'clock.c', 'file.c', 'format.c', 'machine.c', 'mapping.c', 'module.c', 'process.c', 'thread.c')
os_sources += files('diagnosis.c', 'kernel_calls.c', 'path.c', 'program.c', 'registry.c', 'stack.c', 'stream.c')
os_dependencies += [dependency('dl'), meson.get_compiler('c').find_library('m')]

zlib = dependency('zlib')
