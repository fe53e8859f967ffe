worker_sources += files('blocks.c')
