subdir('os')
subdir('abi')
subdir('runtime')
subdir('api')
if get_option('compiler')
    subdir('builtins')
    subdir('compiler')
endif
subdir('tool')
