"""Fixtures that install and pack the build that is under test. They compile nothing."""

import pytest

pytest.register_assert_rewrite("installing")

from installing import output_of  # noqa: E402


@pytest.fixture(scope="session")
def build(binary):
    if not (binary.parent / "CPackConfig.cmake").exists():
        pytest.fail(f"{binary} is not in its build folder, which these tests install from", pytrace=False)
    return binary.parent


@pytest.fixture(scope="session")
def prefix(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    # Naming the component leaves the manifest of a real install alone.
    output_of("cmake", "--install", build, "--component", "headcount", "--prefix", "a prefix", cwd=folder)
    return folder / "a prefix"
