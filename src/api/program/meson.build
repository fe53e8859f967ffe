library_sources += files(
    'argument.c', 'build.c', 'concurrent.c', 'enqueue.c', 'host_pipe.c', 'kernel.c', 'kernel_info.c', 'program.c', 'program_info.c',
    'variable.c')
