executable('debuggee', 'debuggee.c', dependencies: opencl_loader)
executable('soak', 'soak.c', dependencies: opencl_loader)
executable('contest', 'contest.c', '../../src/runtime/program/contest.c', include_directories: source_root,
           dependencies: [os_dep, opencl_headers])

if get_option('fuzzers')
    subdir('fuzz')
endif
