spirv_grammar_folder = dependency('SPIRV-Headers').get_variable('includedir') / 'spirv' / 'unified1'
spirv_grammar_tables = custom_target(
    output: 'grammar_tables.c',
    input: 'grammar/generate.py',
    command: [find_program('python3'), '@INPUT@', spirv_grammar_folder, '@OUTPUT@'])

spirv_sources = files(
    'address.c', 'compute.c', 'constant.c', 'control.c', 'debug.c', 'debug_variable.c', 'device_library.c',
    'function.c', 'function_pointer.c', 'isolate.c', 'kernel.c', 'memory.c', 'operand.c', 'preamble.c', 'spirv.c',
    'type.c', 'grammar/grammar.c',
    'operation/arithmetic.c', 'operation/atomic.c', 'operation/built_in.c', 'operation/call.c', 'operation/composite.c',
    'operation/convert.c', 'operation/emit.c', 'operation/enqueue.c', 'operation/extended.c', 'operation/fpga.c',
    'operation/group.c', 'operation/image.c', 'operation/operation.c', 'operation/pipe.c',
) + [spirv_grammar_tables]
compiler_sources += spirv_sources
