compiler_sources += files(
    'bfloat.c', 'calls.c', 'components.c', 'conversions.c', 'division.c', 'float_choices.c', 'poison.c', 'printf.c',
    'rounding.c', 'volatiles.c')
