@echo off
rem Registers the weftcl that was unpacked here, for the whole system. Needs an administrator.
rem Intel's script takes the folder of oneTBB. This brings its own, and ignores any argument.
"%~dp0weftcl.exe" register
exit /b %errorlevel%
