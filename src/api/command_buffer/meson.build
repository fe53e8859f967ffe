library_sources += files('buffer.c', 'dispatch.c', 'record.c')
