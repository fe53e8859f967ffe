# Built here so that the library finds them in the build tree as it does once installed.

# The plug-in for a host that has loaded a oneTBB.
tbb = dependency('tbb')
on_host_tbb = shared_module(
    'weftcl-host-tbb', meson.project_source_root() / 'src' / 'bridge' / 'tbb.cpp',
    include_directories: source_root,
    dependencies: tbb,
    name_prefix: 'lib',
    # A sanitizer cannot see how the prebuilt oneTBB synchronizes, and would report its hand-offs as races.
    override_options: ['b_sanitize=none'],
    install: true, install_dir: private_libdir)

# The same for any other host, with copies of oneTBB and its C++ runtime that cannot clash with the host's.
if windows
    custom_target(
        'weftcl-tbb',
        input: [meson.project_source_root() / 'recipe' / 'windows' / 'private_tbb.py', on_host_tbb],
        output: ['libweftcl-tbb.dll', 'wfttb.dll'],
        command: [find_program('python3'), '@INPUT@', tbb.get_variable('prefix') / 'bin' / 'tbb12.dll', '@OUTPUT@'],
        install: true, install_dir: private_libdir)
else
    find_program('patchelf', version: '>=0.18')
    custom_target(
        'weftcl-tbb',
        input: [meson.project_source_root() / 'recipe' / 'private_libraries.py', on_host_tbb],
        output: ['libweftcl-tbb.so', 'libweftcl-tbb-tbb.so.12', 'libweftcl-tbb-stdc++.so.6', 'libweftcl-tbb-gcc_s.so.1'],
        command: [find_program('python3'), '@INPUT@', '@OUTPUT0@'],
        env: {'WEFTCL_SYSROOT': meson.get_external_property('sysroot', '')},
        install: true, install_dir: private_libdir, install_mode: 'rwxr-xr-x')

    executable(
        'weftcl-keeper', meson.project_source_root() / 'src' / 'os' / 'linux' / 'keeper.c',
        dependencies: os_dep,
        install: true, install_dir: private_libdir)
endif
