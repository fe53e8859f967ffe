builtin_sources += files('ballot.cl', 'block.cl', 'exchange.cl', 'reduce.cl', 'sub_group.cl', 'work_group.cl')
