"""Copies pqflow's binaries into one folder, with the toolchain's libraries that they need and their licences.

The folder needs only glibc, and shares a process with any other copies of the same libraries. Run it with the
toolchain's Python.
"""

import argparse
import functools
import json
import platform
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

TOOLCHAIN = Path(sys.prefix)
GLIBC = ("ld-linux", "libc.so", "libdl.so", "libm.so", "libpthread.so", "libresolv.so", "librt.so")
CXX_RUNTIME = ("libstdc++.so.6", "libgcc_s.so.1")
RUNTIME_VERSION = re.compile(rb"\0(GLIBCXX|CXXABI|GCC)_[0-9.]+(?=\0)")
BINUTILS = f"{platform.machine()}-conda-linux-gnu"
# Loaded by name. The ODBC driver manager is left to the system, whose drivers are registered with its own.
LOADED_LATER = ["libadbc_driver_postgresql.so"]
# Packages whose code is compiled in.
HEADER_ONLY = ["cli11", "cpp-httplib", "fast_float", "nanobind", "nlohmann_json", "tomlplusplus"]
LICENSES_INTRODUCTION = """\
pqflow includes these packages as conda-forge builds them, with only their names and links changed. Each one's
folder has its licence. Its recipe, at https://github.com/conda-forge, says where its source is.

"""


def tool(name: str, *arguments: object, stdin: str = "") -> str:
    return subprocess.check_output([TOOLCHAIN / "bin" / name, *map(str, arguments)], input=stdin, text=True)


def needed_by(file: Path) -> list[str]:
    """Without glibc's libraries, and pqflow's own."""
    names = tool("patchelf", "--print-needed", file).split()
    return [name for name in names if not name.startswith((*GLIBC, "libpqflow"))]


def private(name: str) -> str:
    """The loader takes a library that is already loaded for any other of the same name."""
    return name if name in LOADED_LATER else name.replace(".so", "-pqflow.so", 1)


def libraries_for(files: list[Path]) -> set[str]:
    found = set(LOADED_LATER)
    pending = [*files, *(TOOLCHAIN / "lib" / name for name in found)]
    while pending:
        new = set(needed_by(pending.pop())) - found
        found |= new
        pending += [TOOLCHAIN / "lib" / name for name in new]
    return found


def symbols_of(*files: Path, only: str = "--extern-only") -> set[str]:
    return set(
        tool(
            f"{BINUTILS}-nm", "--dynamic", "--just-symbols", "--without-symbol-versions", only, *files
        ).split()
    )


@functools.cache
def runtime_symbols() -> set[str]:
    return symbols_of(*(TOOLCHAIN / "lib" / name for name in CXX_RUNTIME), only="--defined-only")


def rename_cxx_symbols(file: Path) -> None:
    """Private file names are not enough for C++.

    A library in the global scope answers first, and would mix its allocator with the bundle's. And a process has
    one of each "unique" symbol, so two copies of libstdc++ or protobuf would share some of their state.
    """
    names = sorted(name for name in symbols_of(file) if name.startswith("_Z") or name in runtime_symbols())
    if names:
        renames = "".join(f"{name} {name}.pqflow\n" for name in names)
        tool("patchelf", "--rename-dynamic-symbols", "/dev/stdin", file, stdin=renames)


def copy(source: Path, target: Path, search_path: str, allocator: str) -> None:
    tool(f"{BINUTILS}-strip", "--strip-unneeded", "-o", target, source)
    target.chmod(0o755)
    rename_cxx_symbols(target)
    needed = needed_by(target)
    if needed:
        tool(
            "patchelf",
            *(word for name in needed for word in ("--replace-needed", name, private(name))),
            target,
        )
    # Whichever file is loaded first, the loader meets this operator new before libstdc++'s own.
    if "libstdc++.so.6" in needed and target.name != allocator:
        tool("patchelf", "--add-needed", allocator, target)
    if target.name != source.name:
        tool("patchelf", "--set-soname", target.name, target)
    tool("patchelf", "--force-rpath", "--set-rpath", search_path, target)
    # Tools such as auditwheel take these versions' usual names for demands on the system's libraries.
    target.write_bytes(RUNTIME_VERSION.sub(lambda name: name[0].lower(), target.read_bytes()))


def license_files(package: dict[str, Any]) -> list[Path]:
    """conda keeps most of them in its cache, and not in the environment."""
    installed = [TOOLCHAIN / name for name in package["files"] if name.startswith("share/licenses/")]
    found = [*installed, *Path(package["extracted_package_dir"]).glob("info/licenses/*")]
    if not found:
        sys.exit(
            f"conda's cache has no licence for {package['name']}. Remove {TOOLCHAIN} and install it again."
        )
    return found


def copy_licenses(libraries: set[str], folder: Path) -> None:
    files = {f"lib/{(TOOLCHAIN / 'lib' / name).resolve().name}" for name in libraries}
    packages = [json.loads(record.read_bytes()) for record in sorted(TOOLCHAIN.glob("conda-meta/*.json"))]
    index = LICENSES_INTRODUCTION
    for package in packages:
        name = package["name"]
        if name in HEADER_ONLY or not files.isdisjoint(package["files"]):
            index += f"{name} {package['version']}: {package['license']}\n"
            (folder / name).mkdir()
            for text in license_files(package):
                (shutil.copytree if text.is_dir() else shutil.copy)(text, folder / name / text.name)
    (folder / "README.txt").write_text(index)
    # GCC's runtime comes with its exception to the GPL, but not with the GPL.
    binutils = next(package for package in packages if package["name"].startswith("binutils_impl"))
    shutil.copy(
        next(text for text in license_files(binutils) if text.name == "COPYING3"), folder / "GPL-3.0.txt"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--files", type=Path, nargs="+", required=True, help="pqflow's program and libraries")
    add("--allocator", type=Path, required=True, help="the library that replaces operator new")
    add("--module", type=Path, help="the Python extension module, which goes beside the folder")
    add("--into", type=Path, required=True, help="the folder, which is emptied")
    add("--licenses", type=Path, required=True, help="the same, for the licences")
    add("--notices", type=Path, nargs="*", action="extend", default=[], help="further licence files")
    options = parser.parse_args()

    own = [*options.files, options.allocator]
    libraries = libraries_for(own + ([options.module] if options.module else []))
    for folder in (options.into, options.licenses):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
    jobs = [(file, options.into / file.name, "$ORIGIN") for file in own]
    jobs += [(TOOLCHAIN / "lib" / name, options.into / private(name), "$ORIGIN") for name in libraries]
    if options.module:
        jobs.append(
            (options.module, options.into.parent / options.module.name, f"$ORIGIN/{options.into.name}")
        )
    with ThreadPoolExecutor() as pool:
        for done in [pool.submit(copy, *job, options.allocator.name) for job in jobs]:
            done.result()

    copy_licenses(libraries, options.licenses)
    for notice in options.notices:
        shutil.copyfile(notice, options.licenses / f"{notice.parent.name}-{notice.name}")


if __name__ == "__main__":
    main()
