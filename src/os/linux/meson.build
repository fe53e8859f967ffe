os_dependencies += dependency('dl')
