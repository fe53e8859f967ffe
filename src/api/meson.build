library_sources += files(
    'call.c', 'context.c', 'device.c', 'device_info.c', 'dispatch.c', 'event.c', 'info.c', 'native_kernel.c',
    'platform.c', 'queue.c', 'repeats.c', 'unlisted_extensions.c')
subdir('command_buffer')
subdir('memory')
subdir('program')

# The loader exports the same names as we do, so ours are bound at link time. Threads outlive a dlclose().
# With LTO the linker would keep libgcc_s as a dependency.
library_link_args = cc.get_supported_link_arguments(
    '-Wl,-Bsymbolic', '-Wl,-z,nodelete', '-Wl,--gc-sections', '-static-libgcc')

weftcl_library = shared_library(
    'weftcl', library_sources,
    dependencies: [abi_dep, opencl_headers, cc.find_library('m', required: false)],
    name_prefix: windows ? '' : 'lib',
    link_args: library_link_args,
    vs_module_defs: 'exports.def',
    # A tiny launch passes through some forty small functions in a dozen files.
    override_options: ['b_lto=true'],
    install: true)

fpga_entry = shared_library(
    'weftcl-fpga', 'fpga_entry.c',
    c_args: '-DLIBRARY_NAME="@0@"'.format(import('fs').name(weftcl_library.full_path())),
    dependencies: [os_dep, opencl_headers],
    name_prefix: windows ? '' : 'lib',
    vs_module_defs: 'fpga_entry.def',
    link_args: library_link_args,
    install: true)

subdir('weftcl')
