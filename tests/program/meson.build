executable('debuggee', 'debuggee.c', dependencies: opencl_loader)
executable('soak', 'soak.c', dependencies: opencl_loader)
executable('autotuning', 'autotuning.c', '../../src/runtime/tiering/autotuning.c', '../../src/runtime/tiering/trial.c',
           include_directories: source_root, dependencies: [os_dep, opencl_headers])
executable('activity', 'activity.c', '../../src/runtime/program/activity.c', include_directories: source_root)
foreach name : ['allowance', 'phases']
    executable(name, name + '.c', '../../src/runtime/program/allowance.c', include_directories: source_root,
        dependencies: meson.get_compiler('c').find_library('m', required: false))
endforeach

if get_option('fuzzers')
    subdir('fuzz')
endif
