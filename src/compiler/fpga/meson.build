compiler_sources += files('annotations.c', 'channels.c', 'pipes.c', 'turns.c', '../../bridge/channel.cpp')
