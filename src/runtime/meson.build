opencl_headers = dependency('OpenCL-Headers')

library_sources = []
subdir('memory')
subdir('plan')
subdir('program')
