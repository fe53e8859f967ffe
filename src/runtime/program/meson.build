library_sources += files(
    'activity.c', 'allowance.c', 'background.c', 'baseline.c', 'build.c', 'cache.c', 'cache_folder.c', 'compile.c',
    'compiler_pool.c', 'kernel.c', 'module.c', 'program.c', 'response.c', 'variants.c')
