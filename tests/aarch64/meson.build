# A compiler for AArch64 that runs on this machine, some thirty times faster than under qemu. It is never installed.
if get_option('compiler') and not meson.is_cross_build()
    executable(
        'weftcl-compiler-aarch64', 'foreign_host.c', aarch64_description,
        objects: compiler_program.extract_all_objects(recursive: false),
        dependencies: [compiler_dependencies, abi_dep, back_end_dependencies['aarch64']],
        link_with: ir_base,
        link_args: [compiler_link_args, '-Wl,--build-id'],
        link_language: 'cpp',
        build_by_default: false)
endif

executable('aarch64-relocations', 'relocations.c', aarch64_relocation, include_directories: source_root)
