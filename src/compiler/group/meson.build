worker_sources += worker_support_sources + files(
    'choices.c', 'crossing.c', 'entry.c', 'finish.c', 'group.c', 'inline.c', 'item.c', 'local.c', 'neighbours.c', 'optimize.c', 'private.c',
    'regions.c')
