import shutil
import sys

import pytest

from harness import ROOT, run

LEGS = ["haswell", "broadwell", "skylake", "skylake-sp", "cascadelake"]
PACKAGES = ["conda/linux-64/weftcl.conda", "weftcl.tar.gz", "weftcl.whl"]


def write_checksums(dist, folder):
    (folder / "SHA256SUMS").write_text(run("sha256sum", *PACKAGES, cwd=dist).stdout)


def write_matrix(dist, legs=LEGS, last_case="<testcase name='a'/>"):
    cases = ["<testcase name='a'/>"] * (len(legs) - 1) + [last_case]
    suites = "".join(f"<testsuite name='{leg}'>{case}</testsuite>" for leg, case in zip(legs, cases, strict=True))
    (dist / "gate/matrix.xml").write_text(f"<testsuites>{suites}</testsuites>")


def rebuild(dist):
    (dist / "weftcl.whl").write_text("rebuilt")
    write_checksums(dist, dist)


@pytest.fixture
def dist(tmp_path):
    """Packages that have passed the gate."""
    folder = tmp_path / "dist"
    for name in [*PACKAGES, "gate/matrix.xml"]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name)
    write_matrix(folder)
    write_checksums(folder, folder)
    write_checksums(folder, folder / "gate")
    return folder


def publish(dist, destination, **options):
    return run(ROOT / "dev", "publish", "--dist", dist, destination, env={"WEFTCL_DEV_PREFIX": sys.prefix}, **options)


def test_packages_that_passed_are_published_repeatably(dist, tmp_path):
    for _ in range(2):
        publish(dist, tmp_path / "a release")
        assert run("sha256sum", "--check", "SHA256SUMS", cwd=tmp_path / "a release").stdout.count("OK") == 3


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (shutil.rmtree, "./dev dist"),
        (lambda dist: shutil.rmtree(dist / "gate"), "has not run"),
        (lambda dist: (dist / "gate/SHA256SUMS").unlink(), "did not pass"),
        (lambda dist: (dist / "gate/matrix.xml").write_text("<testsuites"), "refused"),
        (lambda dist: write_matrix(dist, LEGS[:4]), "cascadelake (did not run)"),
        (lambda dist: write_matrix(dist, last_case=""), "cascadelake (did not run)"),
        (lambda dist: write_matrix(dist, last_case="<testcase name='a'><error message='b'/></testcase>"), "(a: b)"),
        (lambda dist: (dist / "weftcl.whl").write_text("changed"), "weftcl.whl"),
        (lambda dist: (dist / "extra.whl").write_text("added"), "extra.whl"),
        (rebuild, "since the gate ran"),
    ],
)
def test_publishing_is_refused(spoil, cause, dist, tmp_path):
    spoil(dist)
    result = publish(dist, tmp_path / "out", check=False)
    assert result.returncode == 1
    assert cause in result.stderr
    assert not (tmp_path / "out").exists()


def test_another_release_is_not_overwritten(dist, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/weftcl.whl").write_text("earlier")
    assert "another release" in publish(dist, tmp_path / "out", check=False).stderr
    assert [path.read_text() for path in (tmp_path / "out").iterdir()] == ["earlier"]


def test_cross_built_packages_need_their_own_matrix(dist, tmp_path):
    (dist / "aarch64").mkdir()
    assert "has not run" in publish(dist, tmp_path / "release", check=False).stderr
    report = dist / "gate/matrix-aarch64.xml"
    suite = "<testsuite name='{}'><testcase name='a'/></testsuite>".format
    report.write_text(f"<testsuites>{suite('neoverse-n1')}</testsuites>")
    assert "cortex-a72 (did not run)" in publish(dist, tmp_path / "release", check=False).stderr
    report.write_text(f"<testsuites>{suite('neoverse-n1')}{suite('cortex-a72')}</testsuites>")
    publish(dist, tmp_path / "release")
