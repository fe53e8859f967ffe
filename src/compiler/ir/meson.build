# The tool that packs the built-in library needs only the first of these.
ir_base = static_library(
    'ir_base', 'arena.c', 'inspect.c', 'map.c', 'pass.c', 'retarget.c',
    '../../bridge/optimizer.cpp', '../../bridge/retarget.cpp',
    include_directories: source_root, dependencies: llvm_headers)
ir_sources = files('emit.c', 'module.c', '../../bridge/ir.cpp')
compiler_sources += ir_sources + files('annotation.c', 'item.c', 'prefetch.c', 'registry.c', 'vectors.c')
