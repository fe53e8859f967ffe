library_sources += files(
    'brevity.c', 'cost.c', 'cpu.c', 'device_barrier.c', 'device_enqueue.c', 'launch.c', 'printf.c', 'range.c', 'run.c',
    'symbols.c', 'task.c')
