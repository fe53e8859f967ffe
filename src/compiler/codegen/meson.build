compiler_sources += files('machine.c', 'object.c', 'pipeline.c', '../../bridge/emitter.cpp', '../../bridge/masked_loads.cpp')
