"""Copies the runner to a folder, with the Python and the C libraries that it needs, to run in any image."""

import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import py_landlock

import ai_workspace

_UNNEEDED = shutil.ignore_patterns("site-packages", "dist-packages", "test", "idlelib", "ensurepip", "config-*", "_tk*")


def bundle(folder: Path) -> None:
    python, standard = Path(sys.executable).resolve(), Path(sysconfig.get_path("stdlib"))
    modules, libraries = folder / "lib" / standard.name, folder / "system"
    shutil.copytree(standard, modules, ignore=_UNNEEDED, ignore_dangling_symlinks=True)
    for package in (Path(py_landlock.__file__).parent, Path(ai_workspace.__file__).parent, Path(__file__).parents[1]):
        shutil.copytree(package, modules / package.name)
    for each in (folder / "bin", libraries):
        each.mkdir()
    shutil.copy(python, folder / "bin" / "python")
    linked = subprocess.check_output(["ldd", python, *modules.glob("lib-dynload/*.so")], text=True)
    for library in set(re.findall(r"(/\S+) \(0x", linked)):
        shutil.copy(library, libraries)
    [loader] = libraries.glob("ld-*")
    start = folder / "start"
    command = f"{loader} --library-path {libraries} {folder}/bin/python -I -S -X utf8 -m workspace_files.runner"
    start.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    start.chmod(0o755)


if __name__ == "__main__":
    bundle(Path(sys.argv[1]))
