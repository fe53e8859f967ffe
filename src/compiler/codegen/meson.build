worker_sources += files('machine.c', 'object.c')
