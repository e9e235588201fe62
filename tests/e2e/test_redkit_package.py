"""redkit as its users get it: installed or fetched, with its examples and its manual."""

import contextlib
import json
import os
import pathlib
import re
import shutil
import subprocess

import pytest

from engines import Redis
from harness import PATIENCE_SECONDS, eventually

REDKIT = pathlib.Path(__file__).resolve().parents[2] / "redkit"
EXAMPLES = sorted(path.stem for path in (REDKIT / "examples").glob("*.cpp"))
BUILD_SECONDS = 1200

COUNT_RESULTS = """
local count = 0
for _, key in ipairs(redis.call('KEYS', 'example:once:*')) do
  count = count + redis.call('HEXISTS', key, 'result')
end
return count
"""

CONSUMER = """
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)
include(FetchContent)
FetchContent_Declare(redkit GIT_REPOSITORY "{url}" GIT_TAG main SOURCE_SUBDIR redkit SOURCE_DIR "{checkout}")
FetchContent_MakeAvailable(redkit)
add_executable(app main.cpp)
target_link_libraries(app PRIVATE redkit::redkit)
"""


def run(*command, env=None, timeout=BUILD_SECONDS):
    """Returns the standard output of a command that must succeed."""
    # A git hook that runs the tests would otherwise point git at the project's own repository.
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    done = subprocess.run(command, env=inherited | (env or {}), capture_output=True, text=True,
                          timeout=timeout)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def build(source, folder, *options):
    """Builds in `folder`/build. ccache sees paths relative to that, so that like folders share objects."""
    flags = ["-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_CXX_FLAGS_DEBUG=-O0", *options]
    if shutil.which("ccache"):
        flags.append("-DCMAKE_CXX_COMPILER_LAUNCHER=ccache")
    run("cmake", "-S", source, "-B", folder / "build", "-G", "Ninja", *flags)
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(len(os.sched_getaffinity(0)))
    run("cmake", "--build", folder / "build", "--parallel", jobs, env={"CCACHE_BASEDIR": str(folder.parent)})
    return folder / "build"


def page_of(example):
    return REDKIT / "docs" / f"{example.replace('_', '-')}.md"


def blocks_in(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(), re.DOTALL | re.MULTILINE)


def unindented(text):
    return "".join(f"\n{line.strip()}" for line in text.splitlines()) + "\n"


@pytest.fixture
def new_redis():
    """new_redis() starts another server each time, and returns its URL."""
    with contextlib.ExitStack() as servers:
        yield lambda: servers.enter_context(Redis()).url


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    """A folder with a copy of redkit/ and nothing else in checkout/, and that installed in install/."""
    folder = tmp_path_factory.mktemp("alone", numbered=False)
    source = shutil.copytree(REDKIT, folder / "checkout/redkit")
    trace = ["--trace-expand", "--trace-format=json-v1", f"--trace-redirect={folder / 'trace.json'}"]
    run("cmake", "--install", build(source, folder, *trace), "--prefix", folder / "install")
    return folder


@pytest.fixture(scope="module")
def programs(alone, tmp_path_factory):
    """The folder of the examples, built against the installed library."""
    return build(
        alone / "checkout/redkit/examples",
        tmp_path_factory.mktemp("examples", numbered=False),
        f"-DCMAKE_PREFIX_PATH={alone / 'install'}",
        "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Wshadow -Wno-missing-field-initializers -Werror",
    )


def test_it_installs_alone_and_looks_only_for_its_own_dependencies(alone):
    sought = set()
    for line in (alone / "trace.json").read_text().splitlines():
        call = json.loads(line)
        if call.get("file", "").startswith(str(alone)) and re.match("find_|pkg_", call["cmd"]):
            words = (word for word in call["args"] if word not in ("REQUIRED", "CONFIG", "IMPORTED_TARGET"))
            sought.add(re.sub(r"(>=| )[\d.]+", "", " ".join(words)))
    assert sought == {"Threads", "Boost", "OpenSSL", "PkgConfig", "redkit_hiredis hiredis"}
    assert sorted(os.listdir(alone / "install/include/redkit")) == sorted(
        os.listdir(REDKIT / "include/redkit")
    )


@pytest.mark.parametrize("example", [name for name in EXAMPLES if name != "diagnostics"])
def test_an_example_prints_what_its_page_says_also_when_it_is_run_again(programs, new_redis, example):
    urls = [new_redis() for _ in range(3 if example == "redlock" else 1)]
    (expected,) = blocks_in(page_of(example), "text")
    for _ in range(2):
        assert run(programs / f"example_{example}", *urls, timeout=PATIENCE_SECONDS) == expected


@pytest.mark.parametrize("snapshot", [False, True])
def test_the_flash_sale_sells_each_item_once_through_a_crash_of_redis(programs, snapshot):
    (expected,) = blocks_in(page_of("flash_sale"), "text")
    with Redis() as redis, subprocess.Popen([programs / "example_flash_sale", redis.url], text=True,
                                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as sale:

        def await_orders(number):
            eventually(lambda: redis.call("EVAL", COUNT_RESULTS, 0) >= number)

        await_orders(10)
        if snapshot:
            redis.call("SAVE")
        await_orders(30)
        assert sale.poll() is None
        redis.kill()
        redis.start(from_snapshot=snapshot)
        assert sale.communicate(timeout=4 * PATIENCE_SECONDS)[0] == expected


def test_the_diagnostics_example_prints_the_findings_on_its_page(programs, new_redis):
    report = run(programs / "example_diagnostics", new_redis(), timeout=PATIENCE_SECONDS)
    (excerpt,) = blocks_in(page_of("diagnostics"), "text")
    assert excerpt in report


def test_an_example_with_no_url_prints_its_usage(programs):
    for example in EXAMPLES:
        done = subprocess.run([programs / f"example_{example}"], capture_output=True, text=True,
                              timeout=PATIENCE_SECONDS)
        assert (done.returncode, done.stdout) == (2, "")
        assert done.stderr.startswith(f"usage: example_{example} REDIS_URL")


def test_the_readmes_program_gets_it_by_fetchcontent(alone, new_redis, tmp_path_factory):
    repository = alone / "checkout"
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for words in (["init", "--initial-branch=main"], ["add", "redkit"], [*identity, "commit", "-m", "Add"]):
        run("git", "-C", repository, *words, env={"GIT_CONFIG_GLOBAL": os.devnull})

    folder = tmp_path_factory.mktemp("fetched", numbered=False)
    project = CONSUMER.format(url=repository.as_uri(), checkout=folder / "checkout")
    (folder / "CMakeLists.txt").write_text(project)
    (program,) = blocks_in(REDKIT / "README.md", "cpp")
    (folder / "main.cpp").write_text(program)
    # The generated headers get the path that they have in a build of redkit alone, or ccache would miss.
    (folder / "build/generated").mkdir(parents=True)
    (folder / "build/_deps/redkit-build").mkdir(parents=True)
    (folder / "build/_deps/redkit-build/generated").symlink_to(folder / "build/generated")

    assert run(build(folder, folder) / "app", new_redis(), timeout=PATIENCE_SECONDS) == "run 1\n"


def test_each_example_has_a_page_and_the_readme_lists_every_page():
    pages = set((REDKIT / "docs").glob("*.md"))
    assert pages == {page_of(name) for name in [*EXAMPLES, "design"]}
    listed = re.findall(r"^\| \[.*?\]\((docs/.*?)\)", (REDKIT / "README.md").read_text(), re.MULTILINE)
    assert {REDKIT / path for path in listed} == pages


@pytest.mark.parametrize("example", EXAMPLES)
def test_a_pages_code_is_cut_from_its_example(example):
    (code,) = blocks_in(page_of(example), "cpp")
    assert unindented(code) in unindented((REDKIT / "examples" / f"{example}.cpp").read_text())


def test_the_tests_that_the_design_names_exist():
    sources = "".join(path.read_text() for path in (REDKIT / "tests").rglob("*.cpp"))
    defined = set(re.findall(r"^TEST(?:_F|_P)?\((\w+),\s*(\w+)\)", sources, re.MULTILINE))
    named = set(re.findall(r"`([A-Z]\w+)\.([A-Z]\w+)`", page_of("design").read_text()))
    assert named and not named - defined


def test_the_core_headers_include_only_the_standard_library_and_each_other():
    headers = [path for path in (REDKIT / "include/redkit").iterdir() if path.name != "asio.hpp"]
    own = {f'"redkit/{header.name}"' for header in headers}
    assert headers
    for header in headers:
        for name in re.findall(r"^\s*#\s*include\s*(\S+)", header.read_text(), re.MULTILINE):
            # Only the standard library's names have neither a folder nor an extension.
            assert name in own or re.fullmatch(r"<[a-z_]+>", name), header.name
