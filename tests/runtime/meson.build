test_client = declare_dependency(
    link_with: static_library('test-client', 'client.c', dependencies: opencl_loader),
    include_directories: '.',
    dependencies: [opencl_loader, threads])

executable('runtime-api', 'runtime_api.c', dependencies: test_client)
executable('command-buffers', 'command_buffers.c', dependencies: test_client)
executable('extension-queries', 'extension_queries.c', dependencies: test_client)
executable('device-extensions', 'device_extensions.c', dependencies: test_client)
executable('queue_stress', 'queue_stress.c', dependencies: test_client)
executable('background-compiles', 'background_compiles.c', dependencies: test_client)
executable('host-process', 'host_process.c', dependencies: [test_client, os_dep])
executable('tbb-host', 'tbb_host.c', dependencies: [test_client, dependency('dl')])
shared_module('tbb-user', 'tbb_user.cpp', dependencies: dependency('tbb'), override_options: ['b_sanitize=none'])
executable('failing-allocations', 'failing_allocations.c', dependencies: test_client)
executable('unloading', 'unloading.c', dependencies: [opencl_headers, dependency('dl')])
executable('cgroup-limits', 'cgroup_limits.c', dependencies: os_dep)
executable('waiting', 'waiting.c', dependencies: test_client)
executable('early-release', 'early_release.c', dependencies: test_client)
executable('threadless', 'threadless.c', dependencies: test_client, export_dynamic: true)
executable('leniency', 'leniency.c', dependencies: test_client)
