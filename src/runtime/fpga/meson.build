library_sources += files(
    'channel.c', 'commands.c', 'deadlock.c', 'design.c', 'emulator.c', 'fabric.c', 'fiber.c', 'polling.c')
