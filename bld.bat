@echo off
rem Builds weftcl into %LIBRARY_PREFIX% with copies of the libraries that it needs. All three packages come from this.
rem It needs the packages that recipe\recipe.yaml lists, and Visual Studio. docs\install.md says how far it has run.
setlocal

if not defined LIBRARY_PREFIX (
    echo bld.bat: set LIBRARY_PREFIX to the Library folder of a conda environment 1>&2
    exit /b 1
)
if not defined WEFTCL_BUILD_FOLDER set "WEFTCL_BUILD_FOLDER=%~dp0build-package"
set "CC=clang"
set "CXX=clang++"
set "CC_LD=lld-link"
set "CXX_LD=lld-link"
set "AR=llvm-ar"
set "INCLUDE=%LIBRARY_PREFIX%\include;%INCLUDE%"
set "LIB=%LIBRARY_PREFIX%\lib;%LIB%"
set "PKG_CONFIG_PATH=%LIBRARY_PREFIX%\lib\pkgconfig;%LIBRARY_PREFIX%\share\pkgconfig"
set "PYTHONUTF8=1"

rem `call`, because meson may itself be a batch file.
call meson setup --reconfigure --prefix "%LIBRARY_PREFIX%" "%WEFTCL_BUILD_FOLDER%" "%~dp0."
if %errorlevel% neq 0 exit /b 1
call meson install -C "%WEFTCL_BUILD_FOLDER%"
if %errorlevel% neq 0 exit /b 1
python "%~dp0recipe\windows_bundle.py" "%LIBRARY_PREFIX%"
exit /b %errorlevel%
