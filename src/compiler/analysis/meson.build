compiler_sources += files(
    'access.c', 'advance.c', 'affine.c', 'cost.c', 'dependences.c', 'flow.c', 'geometry.c', 'groups.c', 'guess.c',
    'lockstep.c', 'operations.c', 'range.c', 'recurrences.c', 'results.c', 'shape.c', 'small_index.c', 'stride.c',
    'sums.c', 'waits.c')
