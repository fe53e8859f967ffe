compiler_sources += files(
    'barrier_loops.c', 'canonical.c', 'choices.c', 'counters.c', 'distribute.c', 'elements.c', 'entry.c', 'extrema.c',
    'idle.c', 'ids.c', 'indices.c', 'inline.c', 'item.c', 'jam.c', 'joined_indices.c', 'ladders.c', 'lanes.c',
    'live_values.c', 'local.c', 'loop_body.c', 'masks.c', 'neighbours.c', 'offsets.c', 'optimize.c', 'picks.c',
    'planes.c', 'prefetches.c', 'private.c', 'prune.c', 'regions.c', 'relax.c', 'retries.c', 'searches.c', 'serial.c',
    'serial_loops.c', 'shorten.c', 'sink.c', 'streams.c', 'unroll.c',
    '../../bridge/outline.cpp', '../../bridge/variables.cpp')
