"""Points every test, and every process that a test starts, at this build and at a throwaway cache."""

import os
import shutil
import tempfile

import pytest

import harness

INHERITED_SETTINGS = ("OCL_ICD_", "OPENCL_VENDOR_PATH", "PYOPENCL_", "CL_CONFIG_", "DPCPP_CPU_", "SYCL_CPU_")


def pytest_configure(config):
    if not (harness.VENDORS / "weftcl.icd").exists():
        raise pytest.UsageError(f"{harness.BUILD} holds no build; run ./dev build")
    for name in [name for name in os.environ if name.startswith(INHERITED_SETTINGS)]:
        del os.environ[name]
    cache = tempfile.mkdtemp(prefix="weftcl-test-")
    config.add_cleanup(lambda: shutil.rmtree(cache))
    os.environ.pop("WEFTCL_CACHE_DIR", None)
    os.environ.update(OCL_ICD_VENDORS=str(harness.VENDORS), XDG_CACHE_HOME=cache, PYOPENCL_NO_CACHE="1")


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and reporter.stats:
        passed, failed, errors = (len(reporter.stats.get(outcome, ())) for outcome in ("passed", "failed", "error"))
        reporter.write_line(f"{passed} passed, {failed + errors} failed")


@pytest.fixture(scope="session")
def device():
    return harness.device()


@pytest.fixture(scope="session")
def context():
    return harness.context()


@pytest.fixture(scope="session")
def queue():
    return harness.queue()


@pytest.fixture(scope="session")
def run_kernel():
    return harness.run_kernel
