"""Runs the main job from each way of getting Precast, with its sources out of reach.

    python3 test/large/install.py [prefix] [deb] [fetch] [conda]

Takes the last commit, not the working tree. Each build takes some minutes. `deb` unpacks the
package without installing it, and needs dpkg-dev and file. `conda` needs micromamba, and is the
only check that must be named to run.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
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


def build(source, *options, within=()):
    run(*within, "cmake", "-G", "Ninja", "-S", source, "-B", source / "build", *options)
    run(*within, "cmake", "--build", source / "build", "--parallel", "2")
    return source / "build"


def check_folded(text):
    convolutions = [line for line in text.splitlines() if "tosa.conv2d" in line]
    assert len(convolutions) == 3 and all("xf16>" in line for line in convolutions), convolutions
    assert "tosa.mul" not in text


def check_prefix(prefix, model, mlir_opt="mlir-opt-22"):
    small = model.with_name("small.mlir")
    run(mlir_opt, f"--load-dialect-plugin={prefix}/lib/libPrecast.so", PIPELINE, model, "-o", small)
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


def check_conda(work, model):
    prefix = work / "conda"
    packages = ["mlir=22", "llvmdev=22", "c-compiler", "cxx-compiler", "cmake", "ninja", "zlib"]
    run("micromamba", "create", "--yes", "--prefix", prefix, "--channel", "conda-forge", *packages)
    within = ("micromamba", "run", "--prefix", prefix)
    source = clone(work / "conda-source")
    folder = build(source, f"-DCMAKE_PREFIX_PATH={prefix}", within=within)
    run(*within, "cmake", "--install", folder, "--prefix", prefix)
    shutil.rmtree(source)
    check_prefix(prefix, model, prefix / "bin/mlir-opt")
    print("conda: ok")


def main():
    ways = set(sys.argv[1:]) or {"prefix", "deb", "fetch"}
    if ways - {"prefix", "deb", "fetch", "conda"}:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        model = Path(shutil.copy(ROOT / "tools/demo/digits.mlir", work))
        if ways & {"prefix", "deb"}:
            check_installed(work, model, ways)
        if "fetch" in ways:
            check_fetched(work, model)
        if "conda" in ways:
            check_conda(work, model)


main()
