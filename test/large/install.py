"""Runs the main job from each way of getting Precast, with its sources out of reach.

    python3 test/large/install.py [prefix] [deb] [fetch]

Takes the last commit, not the working tree. Each build takes some minutes. `deb` unpacks the
package without installing it, and needs dpkg-dev and file.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WAYS = {"prefix", "deb", "fetch"}
PIPELINE = "--pass-pipeline=builtin.module(precast-optimize{precision=f16})"

FETCHING_HOST = """
cmake_minimum_required(VERSION 3.24)
project(Host LANGUAGES C)
include(FetchContent)
FetchContent_Declare(Precast GIT_REPOSITORY ${URL} GIT_TAG ${COMMIT})
FetchContent_MakeAvailable(Precast)
add_executable(shrink shrink.c)
target_link_libraries(shrink PRIVATE Precast::Precast)

find_package(MLIR REQUIRED CONFIG)
add_executable(shrink-static shrink.c)
target_link_libraries(shrink-static PRIVATE Precast::Static MLIRCAPIFunc)
"""


def run(*command, cwd=None):
    return subprocess.run(command, cwd=cwd, check=True, text=True, stdout=subprocess.PIPE).stdout


def clone(folder):
    run("git", "clone", "--quiet", ROOT, folder)
    return folder


def build(source, *options):
    run("cmake", "-G", "Ninja", "-S", source, "-B", source / "build", *options)
    run("cmake", "--build", source / "build", "--parallel", "2")
    return source / "build"


def check_folded(text):
    convolutions = [line for line in text.splitlines() if "tosa.conv2d" in line]
    assert len(convolutions) == 3 and all("xf16>" in line for line in convolutions), convolutions
    assert "tosa.mul" not in text


def check_prefix(prefix, model):
    small = model.with_name("small.mlir")
    plugin = f"--load-dialect-plugin={prefix}/lib/libPrecast.so"
    run("mlir-opt-22", plugin, PIPELINE, model, "-o", small)
    check_folded(small.read_text())
    assert run(prefix / "bin/precast-opt", PIPELINE, model) == small.read_text()
    run(prefix / "bin/precast-run", small, "--compare", model)


def check_host(prefix, model, folder):
    shutil.copytree(prefix / "share/doc/precast/examples/c-host", folder)
    host = build(folder, f"-DCMAKE_PREFIX_PATH={prefix}") / "shrink"
    check_folded(run(host, model, "precision=f16"))


def check_installed(work, model, ways):
    source = clone(work / "source")
    folder = build(source, "-DPRECAST_BUILD_TESTS=OFF")
    run("cmake", "--install", folder, "--prefix", work / "first")
    if "deb" in ways:
        run("cpack", "-B", work / "packages", cwd=folder)
    shutil.rmtree(source)
    if "prefix" in ways:
        prefix = (work / "first").rename(work / "moved")
        check_prefix(prefix, model)
        check_host(prefix, model, work / "prefix-host")
        print("prefix: ok")
    if "deb" in ways:
        (package,) = (work / "packages").glob("*.deb")
        depends = run("dpkg-deb", "--field", package, "Depends").strip()
        assert "libmlir-22" in depends and "libllvm22" in depends, depends
        run("dpkg-deb", "--extract", package, work / "unpacked")
        check_prefix(work / "unpacked/usr", model)
        check_host(work / "unpacked/usr", model, work / "deb-host")
        print(f"deb: ok; {package.name}, {package.stat().st_size} bytes, depends on {depends}")


def check_fetched(work, model):
    remote = clone(work / "remote")
    host = work / "fetching"
    host.mkdir()
    shutil.copy(remote / "docs/examples/c-host/shrink.c", host)
    (host / "CMakeLists.txt").write_text(FETCHING_HOST)
    commit = run("git", "rev-parse", "HEAD", cwd=remote).strip()
    folder = build(host, f"-DURL={remote.as_uri()}", f"-DCOMMIT={commit}")
    shutil.rmtree(remote)
    shutil.rmtree(folder / "_deps/precast-src")
    check_folded(run(folder / "shrink", model, "precision=f16"))
    shutil.rmtree(folder / "_deps")
    check_folded(run(folder / "shrink-static", model, "precision=f16"))
    print("fetch: ok")


def main():
    ways = set(sys.argv[1:]) or WAYS
    if ways - WAYS:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        model = Path(shutil.copy(ROOT / "tools/demo/digits.mlir", work))
        if ways & {"prefix", "deb"}:
            check_installed(work, model, ways)
        if "fetch" in ways:
            check_fetched(work, model)


main()
