"""Windows's own rules. Runs on Windows Python; see run.py."""

import ctypes
import json
import os
import re
from pathlib import Path

import numpy as np
import pytest

import harness
from harness import call_fresh, run, run_program

TOOL = Path(os.environ["WEFTCL_TEST_INSTALL"], "weftcl.exe")
PAGE_BYTES = 4096


def test_the_system_layer(tmp_path):
    assert run_program("os-check", cwd=tmp_path).stdout == "1.50\n"


def test_processor_groups_and_jobs():
    assert run_program("machine-check").stdout == "passed\n"


@pytest.mark.parametrize(
    "case", ["registers", "stack_limits", "long_paths", "tree", "formats", "short_reals", "sections"]
)
def test_rules(case, tmp_path):
    assert run_program("rules", case, cwd=tmp_path).stdout == "passed\n"


def assembly(folder, values):
    """Of a kernel that calls nothing, and has more values alive than there are registers."""
    loads = "".join(f"float16 v{i} = x[{i}];" for i in range(values))
    stores = "".join(f"x[{i}] = v{i};" for i in range(values))
    (folder / "k.cl").write_text(f"kernel void k(global volatile float16 *x) {{ {loads} {stores} }}")
    return run(TOOL, "compile", "k.cl", "--target=sse4.2", "--emit=asm", cwd=folder).stdout


def test_kernels_keep_nothing_below_the_stack_pointer(tmp_path):
    """Wine leaves those 128 bytes alone, as Linux does."""
    text = assembly(tmp_path, 5)
    assert re.search(r"movaps\s+%xmm\d+, \d*\(%rsp\)", text)
    assert not re.search(r"-\d+\(%rsp\)", text)


def test_a_large_frame_touches_each_page_in_turn(tmp_path):
    """Windows grows a stack only through its guard page."""
    text = assembly(tmp_path, 150)
    steps = [int(size) for size in re.findall(r"subq\s+\$(\d+), %rsp", text)]
    assert sum(steps) > 2 * PAGE_BYTES and max(steps) == PAGE_BYTES
    assert len(re.findall(rf"subq\s+\${PAGE_BYTES}, %rsp\n(?:\s*\..*\n)*\s*movq\s+\$0, \(%rsp\)", text)) >= 2


def test_a_huge_kernel_runs_within_the_limits_that_its_thread_states():
    steps = "".join(f"if (v & {1 << i % 7}) v = v * 3 + {i}; else v = (v >> 1) ^ o[3];" for i in range(2500))
    reads = '__asm__("movq %%gs:16, %0; movq %%rsp, %1; movq %%gs:8, %2" : "=r"(low), "=r"(here), "=r"(high));'
    source = f"""kernel void k(volatile global ulong *o) {{
        ulong low, here, high, v = o[4]; {reads} o[0] = low; o[1] = here; o[2] = high; {steps} o[4] = v; }}"""
    out = np.zeros(5, np.uint64)
    harness.run_kernel(source, out, size=1)
    low, here, high = out[:3].tolist()
    assert low < here < high
    # A thread's own stack ends at a page.
    assert high % PAGE_BYTES


def test_long_double_is_refused_by_name():
    source = "kernel void k(global long *o) { long double x = *o; *o = x / o[1]; }"
    program = harness.build(source, "-w")
    with pytest.raises(harness.opencl().Error):
        harness.run_kernel(program, np.ones(2, np.int64), size=1)
    assert re.search(r"undefined symbol __\w+tf", harness.build_log(program))


def launch_widely():
    out = np.zeros(1 << 16, np.float32)
    source = "kernel void k(global float *o) { float x = 0; for (int i = 0; i < 99; i++) x = cos(x); o[ID] = x; }"
    harness.run_kernel(source, out, options="-DID=get_global_id(0)")
    assert np.allclose(out, 0.739085)
    names = ["libweftcl-tbb.dll", "wfttb.dll", "libweftcl-host-tbb.dll", "tbb12.dll"]
    return [name for name in names if ctypes.windll.kernel32.GetModuleHandleW(name)]


def launch_beside(tbb):
    ctypes.CDLL(tbb)
    return launch_widely()


def test_onetbb_is_private_and_files_go_to_any_path(tmp_path):
    folder = tmp_path / "日本 é"
    folder.mkdir()
    settings = {"WEFTCL_THREADS": 2, "LOCALAPPDATA": folder, "WEFTCL_TRACE": folder / "trace.json"}
    assert call_fresh(launch_widely, env=settings) == ["libweftcl-tbb.dll", "wfttb.dll"]
    assert any((folder / "weftcl").iterdir())
    assert len(json.loads((folder / "trace.json").read_text())["traceEvents"]) > 1


def test_the_hosts_onetbb_is_shared():
    tbb = str(Path(os.__file__).parent.parent / "Library/bin/tbb12.dll")
    assert call_fresh(launch_beside, tbb, env={"WEFTCL_THREADS": 2}) == ["libweftcl-host-tbb.dll", "tbb12.dll"]


OVERRUN = """
import numpy as np, harness
def test_good():
    harness.run_kernel("kernel void k(global int *o) { o[0] = 1; }", np.zeros(1, np.int32))
def test_bad():
    harness.run_kernel('#include "bad.cl"', np.zeros(1, np.int32), options="-I.")
"""


def test_checked_mode_fails_the_test_and_writes_a_report(tmp_path):
    (tmp_path / "test_it.py").write_text(OVERRUN)
    (tmp_path / "pytest.ini").touch()
    (tmp_path / "bad.cl").write_text("kernel void k(global int *o) { o[1] = 1; }")
    paths = [TOOL.parent / "share/weftcl/pytest", harness.ROOT / "tests"]
    settings = {"WEFTCL_CHECK": "all", "WEFTCL_CHECK_REPORT": "é.sarif", "PYTHONPATH": ";".join(map(str, paths))}
    command = ["python", "-m", "pytest", "-rf", "test_it.py"]
    result = run(*command, env=settings, cwd=tmp_path, check=False)
    assert result.returncode == 1 and "test_it.py::test_bad" in result.stdout and "1 failed, 1 passed" in result.stdout
    (finding,) = json.loads((tmp_path / "é.sarif").read_text())["runs"][0]["results"]
    assert finding["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == (tmp_path / "bad.cl").as_uri()
