project('weftcl', 'c', 'cpp',
        version: '0.1.0',
        license: 'MIT',
        meson_version: '>=1.3',
        default_options: ['c_std=c17', 'cpp_std=c++17', 'buildtype=release', 'warning_level=2', 'libdir=lib'])

cc = meson.get_compiler('c')
add_project_arguments(
    '-D_GNU_SOURCE', '-DCL_TARGET_OPENCL_VERSION=300', '-DWEFTCL_VERSION="@0@"'.format(meson.project_version()),
    '-fvisibility=hidden', '-ffunction-sections', '-fdata-sections',
    language: ['c', 'cpp'])

# Fields that an initializer leaves out are zero on purpose.
add_project_arguments('-Wno-missing-field-initializers', language: 'c')

# Names a folder of src/target and the files of src/os/arch.
instruction_set = {'x86_64': 'x86', 'aarch64': 'aarch64'}.get(host_machine.cpu_family(), '')
assert(instruction_set != '', 'weftcl has no port to ' + host_machine.cpu_family())

source_root = include_directories('src')
threads = dependency('threads')
windows = host_machine.system() == 'windows'

# The library finds its compiler and plug-ins in this folder beside itself.
private_libdir = get_option(windows ? 'bindir' : 'libdir') / 'weftcl'

subdir('src')
subdir('vendors')
if not windows
    subdir('tests')
elif meson.is_cross_build()
    subdir('tests/windows')
endif
