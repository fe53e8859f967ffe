compiler_sources += files('machine.c', 'object.c', 'pipeline.c', '../../bridge/masked_loads.cpp')
