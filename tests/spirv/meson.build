if get_option('fuzzers')
    executable(
        'fuzz-spirv', 'fuzz_spirv.c', spirv_sources, ir_sources,
        '../../src/abi/spirv/module.c', '../../src/abi/spirv/support.c', '../../src/bridge/support.cpp',
        '../../src/compiler/fpga/channels.c', '../../src/compiler/library/name.c',
        include_directories: source_root,
        link_with: ir_base,
        dependencies: llvm_shared,
        c_args: ['-g', '-fsanitize=fuzzer,address,undefined', '-fno-sanitize-recover=all'],
        link_args: '-fsanitize=fuzzer,address,undefined')
endif
