compiler_support_sources = files('arena.c', 'map.c', 'pass.c')
