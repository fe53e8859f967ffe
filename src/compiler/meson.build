llvm_config = find_program('llvm-config-22', 'llvm-config', version: ['>=22', '<23'])
llvm_bindir = run_command(llvm_config, '--bindir', check: true).stdout().strip()
llvm_libdir = run_command(llvm_config, '--libdir', check: true).stdout().strip()
llvm_includedir = run_command(llvm_config, '--includedir', check: true).stdout().strip()
# A cross-build runs this machine's LLVM, and links the one that its cross file names.
llvm_libdir = meson.get_external_property('llvm_libdir', llvm_libdir)
llvm_includedir = meson.get_external_property('llvm_includedir', llvm_includedir)
clang_program = find_program(llvm_bindir / 'clang')
clang_headers = run_command(clang_program, '-print-resource-dir', check: true).stdout().strip() / 'include'

llvm_headers = declare_dependency(compile_args: ['-isystem', llvm_includedir])
# For tools that run during the build.
llvm_shared = declare_dependency(
    dependencies: llvm_headers,
    link_args: ['-L' + llvm_libdir, '-Wl,-rpath,' + llvm_libdir, '-lLLVM'])

# Windows has no shared LLVM.
if windows
    llvm_system_libraries = ['-lversion']
    foreach library : run_command(llvm_config, '--link-static', '--system-libs', check: true).stdout().split()
        llvm_system_libraries += library.startswith('-l') ? library : '-l' + import('fs').stem(library)
    endforeach
    llvm_headers = declare_dependency(
        dependencies: llvm_headers, compile_args: ['-DLLVM_BUILD_STATIC', '-DCLANG_BUILD_STATIC'])
    llvm_shared = declare_dependency(
        dependencies: llvm_headers,
        link_args: ['-L' + llvm_libdir, llvm_system_libraries,
                    run_command(llvm_config, '--link-static', '--libs', check: true).stdout().split()])
endif

compiler_sources = []
compiler_dependencies = []
# Each folder includes only those before it.
subdir('ir')
subdir('library')
subdir('lower')
subdir('blocks')
subdir('fpga')
subdir('spirv')
subdir('check')
subdir('frontend')
subdir('analysis')
subdir('strategy')
subdir('widen')
subdir('transform')
subdir('codegen')
