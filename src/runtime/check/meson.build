library_sources += files('check.c', 'finding.c', 'group.c')
