compiler_support_sources = files('arena.c', 'map.c', 'pass.c')
worker_support_sources = files('emit.c', 'inspect.c', '../../bridge/ir.cpp')
