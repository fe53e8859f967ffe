abi_sources += files('module.c', 'support.c')
