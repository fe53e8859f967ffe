builtin_sources += files('enqueue.cl', 'event.cl', 'ndrange.cl')
