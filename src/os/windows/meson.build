os_sources += files(
    'clock.c', 'diagnosis.c', 'file.c', 'format.c', 'kernel_calls.c', 'machine.c', 'mapping.c', 'module.c', 'path.c',
    'posix.c', 'process.c', 'program.c', 'registry.c', 'spawn.c', 'stack.c', 'stream.c', 'thread.c', 'tree.c',
    'win32.c')
os_arguments += [
    '-D_WIN32_WINNT=0x0A00', '-D_USE_MATH_DEFINES', '-D_CRT_SECURE_NO_WARNINGS', '-D_CRT_NONSTDC_NO_WARNINGS',
    '-include' + meson.current_source_dir() / 'posix.h',
]
os_dependencies += [
    dependency('OpenCL-Headers'),
    cc.find_library('advapi32'), cc.find_library('ntdll'), cc.find_library('synchronization'),
]
os_program_sources += import('windows').compile_resources('program.rc')

# zlib is static, because an ICD loader does not look for a driver's libraries in the driver's folder.
if cc.has_define('_MSC_VER')
    zlib = cc.find_library('zlibstatic')
    builtins = run_command(cc.cmd_array(), '--rtlib=compiler-rt', '-print-libgcc-file-name', check: true)
    os_dependencies += declare_dependency(link_args: builtins.stdout().strip())
    os_program_dependencies += cc.find_library('getopt')
else
    zlib = cc.find_library('z', static: true)
endif
