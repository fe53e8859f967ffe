library_sources += files(
    'host_functions.c', 'image.c', 'memory.c', 'pipe.c', 'pixel.c', 'sampler.c', 'shared.c', 'storage.c', 'transfer.c')
