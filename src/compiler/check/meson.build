worker_sources += files('accesses.c', 'barriers.c', 'check.c', 'checker.c', 'origin.c')
