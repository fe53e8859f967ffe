"""The on-disk cache. This process's own is used where a fresh process is not the point."""

import os
import resource
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import programs
import pytest
from programs import evaluate

import harness

pytestmark = pytest.mark.usefixtures("no_background_compiles")


def evaluate_all(*expressions):
    """The values, and whether a compiler was needed."""
    return [evaluate(expression) for expression in expressions], bool(programs.compilers())


def fresh(folder, *expressions, **settings):
    return harness.call_fresh(evaluate_all, *expressions, env={"WEFTCL_CACHE_DIR": folder, **settings})


def test_a_warm_run_starts_no_compiler_and_the_files_are_private(tmp_path):
    folder = tmp_path / "my cäche" / "weftcl"
    assert fresh(folder, 1) == ([1], True)
    assert fresh(folder, 1) == ([1], False)
    assert fresh(folder, 1, WEFTCL_TARGET=harness.OLDEST_TARGET) == ([1], True)
    assert [path.stat().st_mode & 0o077 for path in (folder, *folder.iterdir())] == [0] * 4


def test_an_edited_or_newly_shadowing_header_counts(tmp_path):
    near, far = tmp_path / "near", tmp_path / "far"
    near.mkdir()
    far.mkdir()
    for number, folder in enumerate((far, far, near)):
        header = folder / "v.h"
        header.write_text(f"#define V {number}\n")
        os.utime(header, (0, 0))
        assert evaluate("V", f"-I {near} -I {far}", "#include <v.h>\n") == number


def test_a_shadowing_header_in_a_new_folder_counts(tmp_path):
    far, empty, absent = tmp_path / "far", tmp_path / "empty", tmp_path / "absent"
    empty.mkdir()
    for number, folder in enumerate((far, empty, absent)):
        (folder / "sub").mkdir(parents=True)
        (folder / "sub" / "v.h").write_text(f"#define V {number}\n")
        assert evaluate("V", f"-I {absent} -I {empty} -I {far}", "#include <sub/v.h>\n") == number


def evaluate_with_header(folder):
    return evaluate("V", f"-I {folder}/absent -I {folder}", "#include <v.h>\n"), bool(programs.compilers())


def test_a_path_that_stays_missing_leaves_the_entry_in_use(tmp_path):
    (tmp_path / "v.h").write_text("#define V 3\n")
    settings = {"WEFTCL_CACHE_DIR": tmp_path / "cache"}
    assert [harness.call_fresh(evaluate_with_header, tmp_path, env=settings) for _ in "12"] == [(3, True), (3, False)]


def damage_and_rebuild(folder):
    def flip_middle(data):
        return data[: len(data) // 2] + bytes([data[len(data) // 2] ^ 1]) + data[len(data) // 2 + 1 :]

    assert evaluate(2) == 2
    others = set(folder.iterdir())
    assert evaluate(1) == 1
    entries = set(folder.iterdir()) - others
    assert len(entries) == 2
    foreign = [path.read_bytes() for path in others]
    for damage in (lambda _: b"", lambda data: data[:-1], flip_middle, lambda _: foreign[0], lambda _: foreign[1]):
        damaged = {path: damage(path.read_bytes()) for path in entries}
        for path, data in damaged.items():
            path.write_bytes(data)
        assert evaluate(1) == 1
        assert all(path.read_bytes() != data for path, data in damaged.items())

    for path in entries:
        path.unlink()
        os.mkfifo(path)
    assert evaluate(1) == 1


def test_damaged_and_misplaced_entries_are_replaced(tmp_path):
    harness.call_fresh(damage_and_rebuild, tmp_path, env={"WEFTCL_CACHE_DIR": tmp_path})


def test_nothing_is_taken_from_a_folder_or_file_that_others_can_write(tmp_path):
    fresh(tmp_path, 1)
    tmp_path.chmod(0o777)
    assert fresh(tmp_path, 1, 2) == ([1, 2], True)
    assert len(list(tmp_path.iterdir())) == 2
    tmp_path.chmod(0o700)
    for path in tmp_path.iterdir():
        path.chmod(0o666)
    assert fresh(tmp_path, 1) == ([1], True)


def test_no_home_and_a_home_that_cannot_be_written(tmp_path):
    (tmp_path / "file").touch()
    for home in (None, tmp_path / "file" / "home"):
        assert fresh(None, 1, HOME=home, XDG_CACHE_HOME=None) == ([1], True)


def evaluate_on_a_full_disk():
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))
    return evaluate(1)


def test_a_failed_write_leaves_nothing(tmp_path):
    assert harness.call_fresh(evaluate_on_a_full_disk, env={"WEFTCL_CACHE_DIR": tmp_path}) == 1
    assert not list(tmp_path.iterdir())


def test_the_cap_evicts_what_was_used_longest_ago_and_nothing_foreign(tmp_path):
    cap = 96 << 10
    foreign, abandoned = tmp_path / "notes.txt", tmp_path / ("0" * 32 + ".tmpABCDEF")
    for path in (foreign, abandoned):
        path.write_text("half an entry")
        os.utime(path, (0, 0))
    often_used = [number for rare in range(2, 20) for number in (1, rare)]
    fresh(tmp_path, *often_used, WEFTCL_CACHE_SIZE=cap)
    assert sum(Path(path).stat().st_blocks * 512 for path in tmp_path.iterdir()) <= cap
    assert (foreign.exists(), abandoned.exists()) == (True, False)
    assert fresh(tmp_path, 1, 19) == ([1, 19], False)
    assert fresh(tmp_path, 2) == ([2], True)


def test_processes_fill_and_evict_one_cache_together(tmp_path):
    numbers = list(range(10))
    with ThreadPoolExecutor(3) as pool:
        runs = pool.map(lambda _: fresh(tmp_path / "new", *numbers, WEFTCL_CACHE_SIZE=48 << 10), range(3))
    assert [values for values, _ in runs] == [numbers] * 3
