# compiler/library/ compiles and packs these.
builtin_root = meson.current_source_dir()
builtin_sources = []

subdir('math')
subdir('image')
subdir('pipe')
subdir('spirv')
