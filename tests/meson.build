# An area with C test programs declares them in its own meson.build; harness.run_program() runs them by name.
opencl_loader = dependency('OpenCL')
fs = import('fs')

foreach area : ['api', 'builtins', 'cache', 'check', 'compiler', 'core', 'frontend', 'fuzz', 'host', 'math', 'memory',
                'packaging', 'program', 'runtime', 'spirv', 'tool', 'vectorize']
    if fs.exists(area / 'meson.build')
        subdir(area)
    endif
endforeach
