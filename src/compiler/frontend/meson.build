worker_sources += files(
    'executable.c', 'headers.c', 'ir.c', 'opencl_c.c', 'portable.c', 'reach.c', 'signature.c',
    '../../bridge/clang.cpp', '../../bridge/support.cpp')
worker_dependencies += declare_dependency(compile_args: '--embed-dir=' + clang_headers)
