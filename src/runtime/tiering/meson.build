library_sources += files('autotuning.c', 'tier_up.c', 'trial.c')
