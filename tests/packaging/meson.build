executable('os-check', 'os_check.c', dependencies: os_dep)
