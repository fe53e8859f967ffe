os_sources += files(
    'clock.c', 'file.c', 'format.c', 'machine.c', 'mapping.c', 'module.c', 'path.c', 'process.c', 'registry.c',
    'thread.c', 'win32.c')
os_sources += files('diagnosis.c', 'stream.c')
os_dependencies += [cc.find_library('advapi32'), cc.find_library('synchronization')]
