"""A pytest plug-in: under WEFTCL_CHECK, a finding fails the test that launched the kernel."""

from __future__ import annotations

import contextlib
import ctypes
import os
import sys
import time
from collections.abc import Generator
from typing import Any

import pytest

POLL_SECONDS = 0.001
# A launch may wait for a user event or sit in a command buffer, and a kernel may wait for the host.
IDLE_PATIENCE_SECONDS = 1
BUSY_PATIENCE_SECONDS = 60


def loaded_library() -> ctypes.CDLL:
    """Never loads one."""
    if sys.platform == "win32":
        find = ctypes.WinDLL("kernel32").GetModuleHandleW
        find.restype = ctypes.c_void_p
        handle = find("weftcl.dll") or find("intelocl64.dll")
        if not handle:
            raise OSError("weftcl is not loaded")
        return ctypes.CDLL("weftcl.dll", handle=handle)
    return ctypes.CDLL("libweftcl.so", mode=os.RTLD_NOLOAD)


class Checker:
    """The library's side, once something else has loaded it."""

    def __init__(self) -> None:
        find = loaded_library().clGetExtensionFunctionAddress
        find.restype = ctypes.c_void_p
        count = ctypes.POINTER(ctypes.c_uint)
        addresses = find(b"weftclCheckActivity"), find(b"weftclTakeFinding")
        if not all(addresses):
            raise OSError("this libweftcl is older than the plug-in")
        self.activity = ctypes.CFUNCTYPE(None, count, count)(addresses[0])
        self.take = ctypes.CFUNCTYPE(ctypes.c_char_p)(addresses[1])
        self.stuck_launches = 0

    def wait_for_launches(self) -> None:
        launches, running = ctypes.c_uint(), ctypes.c_uint()
        start = last_busy = time.monotonic()
        while True:
            self.activity(launches, running)
            now = time.monotonic()
            if running.value:
                last_busy = now
            is_late = now > min(last_busy + IDLE_PATIENCE_SECONDS, start + BUSY_PATIENCE_SECONDS)
            if launches.value <= self.stuck_launches or is_late:
                self.stuck_launches = launches.value
                return
            time.sleep(POLL_SECONDS)

    def findings(self) -> str:
        self.wait_for_launches()
        return b"".join(iter(self.take, None)).decode().rstrip()


checker: Checker | None = None


def take_findings() -> str:
    global checker
    if checker is None and os.environ.get("WEFTCL_CHECK"):
        with contextlib.suppress(OSError):
            checker = Checker()
    return checker.findings() if checker else ""


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
    findings = take_findings()
    has_failed = call.excinfo is not None and not call.excinfo.errisinstance(pytest.skip.Exception)
    if findings and not has_failed:
        # As the phase's own exception, so that `xfail` and other plug-ins treat it like any failure.
        call.excinfo = pytest.CallInfo.from_call(lambda: pytest.fail(findings, pytrace=False), call.when).excinfo
    ours = call.excinfo
    report = (yield).get_result()
    if findings and (has_failed or call.excinfo is not ours):
        report.sections.append(("WEFTCL_CHECK", findings))
        if report.skipped and not hasattr(report, "wasxfail"):
            report.outcome, report.longrepr = "failed", findings
