"""Runs os_check.c. `./dev windows` does the same for the Windows side."""

from harness import built, run_program


def test_the_linux_side_of_os(tmp_path):
    env = {"PRIVATE_FOLDER": built("weftcl-keeper").parent}
    assert run_program("os-check", cwd=tmp_path, env=env).stdout == "1.50\n"
