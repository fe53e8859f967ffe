# An area with C test programs declares them in its own meson.build; harness.run_program() runs them by name.
opencl_loader = dependency('OpenCL')

subdir('aarch64')
subdir('memory')
subdir('packaging')
subdir('program')
subdir('runtime')
subdir('spirv')
subdir('tool')
