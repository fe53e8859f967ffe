compiler_sources += files(
    'arithmetic.c', 'atomics.c', 'bases.c', 'chains.c', 'collectives.c', 'control.c', 'division.c', 'forms.c',
    'fusion.c', 'guesses.c', 'memory.c', 'packed.c', 'per_lane.c', 'permutes.c', 'phis.c', 'rsqrt.c', 'tuples.c',
    'vectors.c', 'widen.c')
