fs = import('fs')
libdir_from_bindir = windows ? '.' : fs.relative_to(get_option('libdir'), get_option('bindir'))
tool_arguments = [
    '-DLIBDIR_FROM_BINDIR="@0@"'.format(libdir_from_bindir),
    '-DLIBRARY_NAME="@0@"'.format(fs.name(weftcl_library.full_path())),
    '-DFPGA_ENTRY_NAME="@0@"'.format(fs.name(fpga_entry.full_path())),
]

tool_sources = os_program_sources + settings_sources + files(
    'cache.c', 'clients.c', 'command.c', 'compile.c', 'doctor.c', 'env.c', 'install.c', 'json.c', 'loader.c', 'main.c',
    'register.c', 'report.c', 'shell.c',
    'smoke/arithmetic.c', 'smoke/device.c', 'smoke/fpga.c', 'smoke/groups.c', 'smoke/memory.c', 'smoke/smoke.c',
    '../runtime/program/cache_folder.c')

junit = shared_module(
    'weftcl-junit', 'junit.c', 'command.c',
    dependencies: [os_dep, os_program_dependencies, dependency('libxml-2.0', include_type: 'system')],
    name_prefix: 'lib', install: true, install_dir: private_libdir)

if windows
    tool_sources += files('matrix/unavailable.c')
else
    tool_sources += files('matrix/leg.c', 'matrix/matrix.c')
    modules = [junit.full_path()]
    foreach name, source : matrix_modules
        modules += shared_module(name, source, name_prefix: '', install: true, install_dir: private_libdir).full_path()
    endforeach
    scripts = files('matrix/compiler-in-qemu.sh') + matrix_scripts
    install_data(scripts, install_dir: private_libdir)

    # The tool finds the library and its private folder in the build tree as it does once installed.
    library_folder = fs.parent(weftcl_library.full_path())
    run_command('mkdir', '-p', library_folder / 'weftcl', check: true)
    run_command('ln', '-sfrn', library_folder, meson.current_build_dir() / libdir_from_bindir, check: true)
    run_command('ln', '-sfr', scripts, modules, library_folder / 'weftcl', check: true)
endif

executable(
    'weftcl', tool_sources,
    c_args: tool_arguments,
    dependencies: [abi_dep, opencl_headers, os_program_dependencies, cc.find_library('m', required: false)],
    install: true)
