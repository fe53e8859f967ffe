subdir('memory')
subdir('program')
