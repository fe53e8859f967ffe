library_sources += files('enqueue.c', 'task.c')
