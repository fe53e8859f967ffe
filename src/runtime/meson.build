opencl_headers = dependency('OpenCL-Headers')

settings_sources = files('config.c', 'log.c', 'settings.c')
library_sources = settings_sources + files(
    'command.c', 'command_buffer.c', 'context.c', 'destructor.c', 'device.c', 'error.c', 'event.c', 'lender.c',
    'named_units.c', 'names.c', 'object.c', 'parallel.c', 'placement.c', 'pool.c', 'queue.c', 'scheduler.c',
    'scratch.c', 'team.c', 'trace.c')
subdir('jit')
subdir('memory')
subdir('plan')
subdir('check')
subdir('program')
subdir('tiering')
subdir('launch')
subdir('fpga')
