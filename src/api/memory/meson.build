library_sources += files(
    'buffer.c', 'buffer_commands.c', 'checks.c', 'device_address.c', 'host_pipe.c', 'image.c', 'image_commands.c', 'map.c',
    'memory.c', 'pipe.c', 'sampler.c', 'svm.c', 'usm.c')
