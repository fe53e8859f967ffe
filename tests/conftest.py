"""Points every test, and every process that a test starts, at this build and at a throwaway cache."""

import os
import re
import shutil
import tempfile

import pytest

import harness

INHERITED_SETTINGS = ("OCL_ICD_", "OPENCL_VENDOR_PATH", "PYOPENCL_", "CL_CONFIG_", "DPCPP_CPU_", "SYCL_CPU_")

# What a machine may lack although it has all that .ci/install-system-packages.sh installs.
EXPECTED_SKIPS = re.compile("this CPU|needs two (CPUs|compute units)")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that is skipped for want of a program")


def pytest_configure(config):
    if not (harness.VENDORS / "weftcl.icd").exists():
        raise pytest.UsageError(f"{harness.BUILD} holds no build; run ./dev build")
    for name in [name for name in os.environ if name.startswith(INHERITED_SETTINGS)]:
        del os.environ[name]
    cache = tempfile.mkdtemp(prefix="weftcl-test-")
    config.add_cleanup(lambda: shutil.rmtree(cache))
    os.environ.pop("WEFTCL_CACHE_DIR", None)
    os.environ.update(OCL_ICD_VENDORS=str(harness.VENDORS), XDG_CACHE_HOME=cache, PYOPENCL_NO_CACHE="1")
    os.environ.update(PYOPENCL_COMPILER_OUTPUT="1", WEFTCL_VERIFY="1", LOCALAPPDATA=cache)
    # A test that expects a log says so with pytest.warns() or a filterwarnings mark.
    config.addinivalue_line("filterwarnings", f"error:{harness.BUILD_LOG_WARNING}")


@pytest.fixture
def no_background_compiles(monkeypatch):
    """For tests that count compilers, requests or cache entries in fresh processes. This process keeps the default."""
    harness.device()
    monkeypatch.setenv("WEFTCL_SPECIALIZE", "never")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if item.config.getoption("--no-skips") and report.skipped and not hasattr(report, "wasxfail"):
        reason = report.longrepr[-1]
        if not EXPECTED_SKIPS.search(reason):
            report.outcome, report.longrepr = "failed", f"an unexpected skip: {reason}"
    return report


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and reporter.stats:
        outcomes = ("passed", "failed", "error", "skipped")
        passed, failed, errors, skipped = (len(reporter.stats.get(outcome, ())) for outcome in outcomes)
        reporter.write_line(f"{passed} passed, {failed + errors} failed, {skipped} skipped")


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
