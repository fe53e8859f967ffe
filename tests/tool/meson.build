executable('run-binary', 'run_binary.c', dependencies: [os_dep, opencl_loader])

shared_library(
    'weftcl-overreaching', 'overreach.c',
    objects: weftcl_library.extract_all_objects(recursive: false),
    dependencies: [abi_dep, cc.find_library('m')],
    link_args: [library_link_args, '-Wl,--wrap=target_host'])
