# xxHash is used as a header only.
cc.has_header('xxhash.h', dependencies: zlib, required: true)
abi_sources += files('binary.c', 'description.c', 'digest.c', 'message.c', 'options.c', 'wire.c')
