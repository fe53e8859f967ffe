worker_sources += files('calls.c', 'division.c', 'half.c', 'printf.c')
