# What runs under Wine. run.py builds these.
opencl_loader = dependency('OpenCL')

executable('relay', 'relay.c', os_program_sources, dependencies: [os_dep, cc.find_library('ws2_32')])
executable('os-check', '../packaging/os_check.c', os_program_sources, dependencies: os_dep)

test_client = declare_dependency(
    link_with: static_library('test-client', '../runtime/client.c'),
    include_directories: '../runtime',
    # Debian's threads library was built for the older C runtime.
    link_args: '-Wl,-Xlink=-alternatename:_setjmp=__intrinsic_setjmp',
    dependencies: [opencl_loader, cc.find_library('pthread', static: true)])
executable('memory-api', '../memory/memory_api.c', dependencies: opencl_loader)
# The case unlisted_extensions calls functions that only ocl-icd exports.
absent = []
foreach name : [
    'clCreateEventFromEGLSyncKHR', 'clCreateEventFromGLsyncKHR', 'clCreateFromEGLImageKHR', 'clCreateSubDevicesEXT',
    'clEnqueueAcquireEGLObjectsKHR', 'clEnqueueReleaseEGLObjectsKHR', 'clReleaseDeviceEXT', 'clRetainDeviceEXT',
]
    absent += f'-Wl,-Xlink=-alternatename:@name@=main'
endforeach
executable('runtime-api', '../runtime/runtime_api.c', link_args: absent, dependencies: test_client)
executable('command-buffers', '../runtime/command_buffers.c', dependencies: test_client)
executable('extension-queries', '../runtime/extension_queries.c', dependencies: test_client)
executable(
    'queue_stress', '../runtime/queue_stress.c',
    c_args: '-Drand_r(seed)=(int)((*(seed) = *(seed) * 1103515245U + 12345) >> 16)', dependencies: test_client)
executable('early-release', '../runtime/early_release.c', dependencies: test_client)
executable('leniency', '../runtime/leniency.c', dependencies: test_client)
executable('rules', 'rules.c', dependencies: [test_client, os_dep])
executable('machine-check', 'machine_check.c', dependencies: os_dep)
