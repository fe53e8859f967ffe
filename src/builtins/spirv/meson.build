builtin_sources += files('device_library.cl')
