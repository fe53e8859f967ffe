compiler_sources += files('annotations.c', 'channels.c', 'pipes.c', 'transfers.c', 'turns.c', '../../bridge/channel.cpp')
