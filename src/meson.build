subdir('os')
subdir('abi')
subdir('runtime')
subdir('api')
if get_option('compiler')
    subdir('compiler')
endif
subdir('tool')
