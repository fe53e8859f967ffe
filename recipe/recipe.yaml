context:
  version: ${{ env.get("WEFTCL_VERSION") }}

recipe:
  name: weftcl
  version: ${{ version }}

outputs:
  - package:
      name: weftcl
    source:
      path: ..
    build:
      script:
        - if: unix
          then:
            - sed "s|@BUILD_PREFIX@|$BUILD_PREFIX|; s|@PREFIX@|$PREFIX|" recipe/libxml-2.0.pc.in > recipe/libxml-2.0.pc
            - export PKG_CONFIG_PATH="$PREFIX/lib/pkgconfig:$PREFIX/share/pkgconfig:$PWD/recipe"
            - CC="ccache clang" CXX="ccache clang++" CC_LD=lld CXX_LD=lld ./build.sh
            - '"$PREFIX/bin/weftcl" register --prefix "$PREFIX"'
            - bash recipe/offer-pytest-plugin.sh "$PREFIX"
            - install -D -m 644 recipe/conda/activate.sh "$PREFIX/etc/conda/activate.d/weftcl.sh"
            - install -D -m 644 recipe/conda/deactivate.sh "$PREFIX/etc/conda/deactivate.d/weftcl.sh"
          else:
            - call bld.bat || exit /b 1
            - '"%LIBRARY_BIN%\weftcl.exe" register --prefix "%LIBRARY_PREFIX%" || exit /b 1'
            - echo ../../Library/share/weftcl/pytest> "%PREFIX%\Lib\site-packages\weftcl.pth"
      # The binaries must stay as they are, so that the matrix speaks for the wheel and the tarball too.
      dynamic_linking:
        binary_relocation: false
      prefix_detection:
        ignore_binary_files: true
    requirements:
      build:
        - if: linux
          # Only for its headers, which come with a library that needs 36 MB of ICU.
          then: libxml2-devel 2.15.4.*
          else: vs2022_win-64
      # Clang is both the compiler and a library, and must be the same in both roles. So the tools are here too.
      host:
        - clangdev 22.1.*
        - llvmdev 22.1.*
        - lld 22.1.*
        - meson >=1.3
        - ninja
        - pkg-config
        - python 3.12.*
        - tbb-devel 2023.1.*
        - opencl-headers 2025.06.13.*
        - spirv-headers 1.4.350.*
        - xxhash 0.8.*
        - zlib 1.3.*
        - zstd 1.5.*
        - if: linux
          then:
            - gxx_impl_${{ target_platform }} 14.*
            - sysroot_${{ target_platform }} 2.28.*
            - ccache
            - if: x86_64
              then: libxml2-16 2.15.4.* hbdfff7e_*  # The build without ICU, which is the one that is bundled
              else: libxml2-16 2.15.4.*
            - zstd-static
            - ocl-icd 2.3.*
            - patchelf 0.19.*
          else:
            - khronos-opencl-icd-loader
            - getopt-win32
            - compiler-rt 22.1.*
            - libxml2-devel 2.15.*
      run:
        - if: linux
          then:
            - __glibc >=2.28
            - ocl-icd
          else:
            - khronos-opencl-icd-loader
      ignore_run_exports:
        from_package:
          - if: linux
            then: [clangdev, llvmdev, tbb-devel, libxml2-devel, xxhash, zlib, zstd, zstd-static, python, ocl-icd]
            else: [clangdev, llvmdev, tbb-devel, libxml2-devel, xxhash, zlib, zstd, python]
    tests:
      - script:
          # Tests get an empty environment, and this is how a variable is let through.
          secrets: [WEFTCL_GATE_FOLDER, WEFTCL_MATRIX_KERNEL]
          content:
            - if: linux
              then:
                - weftcl doctor
                - python bitonic_sort.py
                - weftcl matrix --junit "${WEFTCL_GATE_FOLDER:-.}/matrix.xml"
              else:
                # An elevated process finds a driver only in the registry. Elsewhere this step fails, and is not needed.
                - weftcl register || ver > nul
                - weftcl doctor || exit /b 1
                - weftcl smoke --hot || exit /b 1
                - python bitonic_sort.py || exit /b 1
                - weftcl unregister || ver > nul
        requirements:
          run:
            - python 3.12.*
            - pyopencl
            - mako
        files:
          recipe:
            - bitonic_sort.py
    about:
      summary: An open OpenCL runtime for x86-64 and AArch64 CPUs
      license: MIT
      license_file: LICENSE

  - package:
      name: intel-opencl-rt
      # The release of Intel's runtime whose features this replaces, so that lower bounds on it keep working.
      version: 2026.2.0.${{ version }}
    build:
      string: weftcl_0
      script:
        - if: unix
          then:
            - mkdir -p "$PREFIX/lib/weftcl"
            - echo "(intel-opencl-rt replacement)" > "$PREFIX/lib/weftcl/platform-suffix"
          else:
            - mkdir "%LIBRARY_BIN%\weftcl"
            - echo (intel-opencl-rt replacement)> "%LIBRARY_BIN%\weftcl\platform-suffix"
    requirements:
      run:
        - ${{ pin_subpackage("weftcl", exact=True) }}
    about:
      summary: Installs weftcl, an independent replacement for Intel's OpenCL CPU runtime. Not from Intel.
      description: |
        This package holds none of Intel's software, and is neither made nor endorsed by Intel. It installs weftcl,
        an independent open-source replacement, and adds "(intel-opencl-rt replacement)" to its platform name so that
        PYOPENCL_CTX=intel selects it.
      license: MIT
