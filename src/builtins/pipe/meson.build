builtin_sources += files('channel.cl', 'pipe.cl')
