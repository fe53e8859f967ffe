compiler_sources += files('derive.c', 'elementwise.c', 'index.c', 'library.c', 'name.c', 'overload.c')

# Tools that src/builtins/meson.build runs.
if meson.is_cross_build()
    library_packer = find_program('pack-builtins')
else
    library_packer = executable(
        'pack-builtins', 'pack.c', 'name.c', 'traits.c',
        include_directories: source_root, link_with: ir_base, dependencies: llvm_shared)
endif
library_embedder = [find_program('python3'), files('embed.py')]
