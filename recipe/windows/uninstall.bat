@echo off
rem Takes weftcl out of the registry. Needs an administrator.
"%~dp0weftcl.exe" unregister
exit /b %errorlevel%
