builtin_sources += files('pipe.cl')
