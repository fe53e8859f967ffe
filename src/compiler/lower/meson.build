worker_sources += files('calls.c', 'components.c', 'division.c', 'half.c', 'printf.c')
