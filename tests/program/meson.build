executable('debuggee', 'debuggee.c', dependencies: opencl_loader)
executable('soak', 'soak.c', dependencies: opencl_loader)

if get_option('fuzzers')
    subdir('fuzz')
endif
