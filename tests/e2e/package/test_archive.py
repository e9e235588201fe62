"""The archive, on this machine. tests/install has it on bare systems."""

import json
import os
import pathlib
import re
import subprocess
import tarfile

import pytest

from harness import Server, environment
from installing import ROOT, files_under, licences_served_by_the_demo, output_of, write_visit
from manual import dead_links


@pytest.fixture(scope="module")
def archive(build, tmp_path_factory):
    # A strict umask must not reach the archive.
    made = output_of(ROOT / "packaging/archive/pack", build, tmp_path_factory.mktemp("archive"), umask=0o077)
    return pathlib.Path(made.strip())


@pytest.fixture(scope="module")
def top(archive):
    """Unpacked under a name that the shell and the loader would split."""
    folder = archive.parent / "a folder: of $ours"
    folder.mkdir()
    output_of("tar", "--extract", "--file", archive, cwd=folder)
    (top,) = folder.iterdir()
    assert f"{top.name}.tar.gz" == archive.name
    return top.resolve()


def test_everyone_may_read_it_and_no_link_leads_out_of_it(archive, top):
    with tarfile.open(archive) as members:
        rights = {(member.uid, member.mode) for member in members if not member.issym()}
    assert rights == {(0, 0o644), (0, 0o755)}
    links = [path for path in top.rglob("*") if path.is_symlink()]
    assert [link for link in links if not link.resolve(strict=True).is_relative_to(top)] == []


def test_it_runs_the_demo_through_a_link_and_has_its_manual(top, tmp_path):
    (tmp_path / "link").symlink_to(top / "bin/headcount")
    served = licences_served_by_the_demo(tmp_path / "link", tmp_path)
    assert (top / "share/doc/headcount/dashboard-licences.txt").read_text() == served
    assert dead_links((top / "share/doc/headcount").rglob("*.md")) == []


def test_a_server_loads_all_of_its_libraries_and_of_the_systems_only_glibc(top, tmp_path):
    server = Server(top / "bin/headcount", tmp_path)
    try:
        maps = pathlib.Path(f"/proc/{server.start().pid}/maps").read_text()
    finally:
        server.kill()
    loaded = {pathlib.Path(name) for name in re.findall(r" (/.*\.so[.\w]*)$", maps, re.M)}
    own = set((top / "lib").glob("*.so*"))
    glibc = {pathlib.Path(name).resolve() for name in output_of("dpkg-query", "--listfiles", "libc6").split()}
    assert own <= loaded <= own | glibc
    assert not {file.name for file in own} & {file.name for file in glibc}


def test_each_library_is_an_unchanged_copy_with_its_licence_and_its_source_named(top):
    folder = top / "share/doc/headcount/libraries"
    packages = re.findall(r"^(\S+) +\S+=\S+$", (folder / "README.txt").read_text(), re.M)
    theirs = {os.path.basename(name): name for name in output_of("dpkg-query", "-L", *packages).splitlines()}
    for name in files_under(top / "lib") - {"headcount"}:
        assert (top / "lib" / name).read_bytes() == pathlib.Path(theirs[name]).read_bytes()
    assert {"tzdata", "libcli11-dev"} <= set(packages)
    for package in packages:
        licence = (folder / f"{package}.txt").read_bytes()
        assert licence == pathlib.Path(f"/usr/share/doc/{package}/copyright").read_bytes()
    assert (folder / "common-licenses/LGPL-3").is_file()


@pytest.mark.parametrize("calcutta, offset", [(None, "+05:30"), ("Asia/Shanghai", "+08:00")])
def test_its_time_zones_serve_only_where_the_system_lacks_some(top, tmp_path, calcutta, offset):
    zones = tmp_path / "zones"
    (zones / "Asia").mkdir(parents=True)
    if calcutta:
        (zones / "Asia/Calcutta").symlink_to(top / "share/zoneinfo" / calcutta)
    write_visit(tmp_path / "visit.xls")
    report = subprocess.check_output(
        [top / "bin/headcount", "report", "visit.xls", "--timezone", "Asia/Calcutta", "--format", "json"],
        cwd=tmp_path, env=environment({"TZDIR": str(zones)}))
    assert json.loads(report)["buckets"][0]["peak_at"] == f"2024-03-14T08:00:00{offset}"
