worker_sources += files('calls.c', 'division.c', 'printf.c')
