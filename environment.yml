name: weftcl
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Toolchain: Clang and lld against glibc 2.28, with GCC 14's static libstdc++.
  - clangdev=22.1
  - llvmdev=22.1
  - lld=22.1
  - compiler-rt=22.1
  - gcc_linux-64=14
  - gxx_linux-64=14
  - sysroot_linux-64=2.28
  - meson=1.12
  - ninja=1
  - pkg-config
  - ccache=4
  # Libraries
  - tbb-devel=2023.1
  - ocl-icd=2.3
  - opencl-headers=2025.06.13
  - libxml2-devel=2.15
  - zlib=1.3
  - zstd=1.5
  - xxhash=0.8
  - spirv-headers=1.4.350
  # Tests and examples
  - python=3.12
  - pyopencl=2026.1.1
  - numpy=2
  - mako=1
  - mpmath=1
  - pytest=9
  - pytest-xdist=3
  - spirv-tools=2026.2
  - clinfo=3
  # Packaging
  - patchelf=0.19
  - rattler-build=0.63
  - pip
  - wheel
  # Linters
  - clang-tools=22.1
  - ruff=0.16
  - mypy=1.20
  - shellcheck=0.11
  - actionlint=1.7
