@echo off
rem Builds weftcl into a conda prefix on Windows. docs/install.md says how far this has been tested.

set "CC=clang"
set "CXX=clang++"
meson setup --prefix "%LIBRARY_PREFIX%" build-package || exit /b 1
meson install -C build-package || exit /b 1
