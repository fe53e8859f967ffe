if get_option('static_llvm')
    llvm_components = [
        'passes', 'linker', 'irreader', 'bitwriter', 'coverage', 'lto', 'option', 'frontenddriver', 'frontendhlsl',
        'frontendopenmp', 'plugins', 'windowsdriver',
    ]
    clang_libraries = [
        '-lclangCodeGen', '-lclangFrontend', '-lclangDriver', '-lclangOptions', '-lclangParse', '-lclangSerialization',
        '-lclangSema', '-lclangAPINotes', '-lclangEdit', '-lclangAnalysisLifetimeSafety', '-lclangAnalysis',
        '-lclangASTMatchers', '-lclangAST', '-lclangLex', '-lclangBasic', '-lclangSupport',
    ]
    llvm_libraries = run_command(
        llvm_config, '--link-static', '--libs', llvm_components, check: true).stdout().split()
    compiler_link_args = ['-L' + llvm_libdir, clang_libraries, llvm_libraries]
    if windows
        compiler_link_args += llvm_system_libraries
    else
        # Static too, because a program in a chroot with no /proc cannot find the libraries that are bundled with it.
        compiler_dependencies += [dependency('zlib', static: true), dependency('libzstd', static: true)]
        # With nothing to relocate or to look up, the compiler starts in a few milliseconds.
        compiler_link_args += ['-fuse-ld=lld', '-no-pie', '-static-libstdc++', '-static-libgcc', '-Wl,--gc-sections']
    endif
else
    compiler_dependencies += llvm_shared
    compiler_link_args = ['-lclang-cpp']
endif

back_end_dependencies = {}
foreach name, back_end : back_ends
    libraries = []
    if get_option('static_llvm')
        libraries = run_command(
            llvm_config, '--link-static', '--libs', back_end['components'], check: true).stdout().split()
    endif
    library = static_library(
        name + '-back-end', back_end['source'],
        include_directories: source_root, dependencies: llvm_headers, build_by_default: false)
    back_end_dependencies += {name: declare_dependency(link_with: library, link_args: libraries)}
endforeach

compiler_program = executable(
    'weftcl-compiler', 'command_line.c', 'main.c', 'offline.c', 'report.c', 'serve.c', 'task.c',
    compiler_sources, os_program_sources,
    include_directories: source_root,
    dependencies: [
        llvm_headers, compiler_dependencies, abi_dep, back_end_dependencies[instruction_set], os_program_dependencies,
    ],
    link_with: ir_base,
    link_args: [compiler_link_args, cc.get_supported_link_arguments('-Wl,--build-id')],
    install: true, install_dir: private_libdir)

# The library finds its compiler in the build tree as it does once installed.
if not windows
    compiler_link_dir = meson.project_build_root() / 'src' / 'api' / 'weftcl'
    run_command('mkdir', '-p', compiler_link_dir, check: true)
    run_command('ln', '-sfr', compiler_program.full_path(), compiler_link_dir, check: true)
endif
