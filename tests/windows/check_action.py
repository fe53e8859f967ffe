"""The Windows branch of action.yml, in Linux's bash with the command under Wine. Runs on Linux; see run.py."""

import json
import os
import shutil
import subprocess
import zipfile

import wine
from wine import ROOT, WORK, windows_path


def test_the_action_installs_and_registers_the_zip(tmp_path):
    # Linux's bash cannot start a Windows program, so a script takes its name.
    (built,) = WORK.glob("dist/*.zip")
    with zipfile.ZipFile(built) as original, zipfile.ZipFile(tmp_path / "weftcl.zip", "w") as copy:
        for name in original.namelist():
            copy.writestr(name.replace("weftcl.exe", "real.exe"), original.read(name))
        starter = zipfile.ZipInfo("weftcl.exe")
        starter.external_attr = 0o100755 << 16
        copy.writestr(starter, '#!/bin/sh\nexec wine "${0%/*}/real.exe" "$@"\n')
    (tmp_path / "cygpath").write_text('#!/bin/bash\necho "${@: -1}"\n')
    (tmp_path / "cygpath").chmod(0o755)

    files = {name: tmp_path / name for name in ("GITHUB_ENV", "GITHUB_PATH", "GITHUB_OUTPUT")}
    runner = {"RUNNER_OS": "Windows", "RUNNER_TEMP": tmp_path, "GITHUB_ACTION_PATH": ROOT, "PYTHONPATH": "C:/theirs"}
    inputs = {"SOURCE": "weftcl.zip", "SHA256": "", "FOLDER": "", "CHECK": "all"}
    variables = os.environ | wine.VARIABLES | files | runner | inputs | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    script = (ROOT / "action.yml").read_text().split("run: |\n")[1]
    for _ in range(2):
        subprocess.run(["bash", "-eo", "pipefail", "-c", script], env=variables, cwd=tmp_path, check=True)

    folder = tmp_path / "weftcl"
    exported = dict(line.split("=", 1) for line in files["GITHUB_ENV"].read_text().splitlines())
    assert exported["OCL_ICD_FILENAMES"] == windows_path(folder / "weftcl.dll")
    assert exported["PYTHONPATH"] == f"C:/theirs;{folder}/share/weftcl/pytest"
    assert files["GITHUB_PATH"].read_text() == f"{folder}\n" * 2
    assert json.loads((tmp_path / "weftcl.sarif").read_text())["runs"][0]["results"] == []
    shutil.rmtree(folder)
