"""`cmake --install` and the Debian package, as far as they can be tried without root."""

import contextlib
import http.client
import os
import re
import ssl
import tomllib

import pytest

from engines import free_port
from harness import eventually
from installing import ROOT, files_under, licences_served_by_the_demo, output_of
from manual import dead_links

CONFIG = "etc/headcount/headcount.toml"
UNIT = "usr/lib/systemd/system/headcount.service"


@pytest.fixture(scope="module")
def deb(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("deb")
    # A strict umask must not reach the package.
    output_of("cpack", "--config", build / "CPackConfig.cmake", "-B", folder, umask=0o077)
    (package,) = folder.glob("*.deb")
    return package


@pytest.fixture(scope="module")
def unpacked(deb):
    output_of("dpkg-deb", "--raw-extract", deb, deb.parent / "root")
    return deb.parent / "root"


def test_an_install_holds_the_program_its_help_and_every_page(prefix):
    installed = files_under(prefix)
    doc = "share/doc/headcount/"
    assert {path for path in installed if not path.startswith(doc)} == {
        "bin/headcount",
        "share/man/man1/headcount.1",
        "share/bash-completion/completions/headcount",
        "share/zsh/site-functions/_headcount",
        "share/fish/vendor_completions.d/headcount.fish",
    }
    pages = {f"docs/{page}" for page in files_under(ROOT / "docs")}
    assert {doc + name for name in ["README.md", "LICENSE", "examples/headcount.toml", *pages]} <= installed
    assert dead_links((prefix / doc).rglob("*.md")) == []


def test_the_installed_program_runs_the_demo_and_its_licences_are_beside_it(prefix, tmp_path):
    served = licences_served_by_the_demo(prefix / "bin/headcount", tmp_path)
    assert (prefix / "share/doc/headcount/dashboard-licences.txt").read_text() == served


def test_the_packages_program_runs_the_demo_and_its_licences_are_beside_it(unpacked, tmp_path):
    served = licences_served_by_the_demo(unpacked / "usr/bin/headcount", tmp_path)
    assert (unpacked / "usr/share/doc/headcount/copyright").read_text().endswith(served)


def test_the_package_holds_the_service_and_of_redkit_only_its_manual(unpacked):
    paths = files_under(unpacked)
    assert {path for path in paths if not path.startswith(("DEBIAN/", "usr/share/"))} == {
        "usr/bin/headcount", CONFIG, UNIT
    }
    assert {"usr/share/man/man1/headcount.1.gz", "usr/share/zsh/vendor-completions/_headcount"} <= paths
    assert not [path for path in paths if "redkit" in path and not path.startswith("usr/share/doc/")]


def test_the_configuration_is_a_conffile_that_others_cannot_read(deb):
    assert output_of("dpkg-deb", "--info", deb, "conffiles") == f"/{CONFIG}\n"
    assert re.search(rf"^-rw-r----- root/root .* \./{CONFIG}$", output_of("dpkg-deb", "-c", deb), re.M)


def test_it_depends_on_the_package_of_every_library_that_the_image_gets(deb, binary):
    depends = {entry.split()[0] for entry in output_of("dpkg-deb", "--field", deb, "Depends").split(",")}
    libraries = set(output_of(ROOT / "deploy/runtime-packages", binary).split())
    assert "libsqlite3-0" in libraries
    # spdlog is asked for by a name that tells which fmt it was built with.
    assert {re.sub(r"-fmt\d+$", "", name) for name in depends} == libraries | {
        "adduser", "ca-certificates", "procps", "tzdata", "tzdata-legacy"
    }


def test_a_new_database_belongs_to_the_owner_of_its_folder_even_if_root_makes_it(headcount, tmp_path):
    folder = tmp_path / "service"
    folder.mkdir()
    if os.geteuid() == 0:
        os.chown(folder, 4321, 4321)
    assert headcount("keys", "add", "first", "--role", "admin", "--db", folder / "new.db").returncode == 0
    assert {file.stat().st_uid for file in folder.iterdir()} == {folder.stat().st_uid}


def test_lintian_has_no_warning(deb):
    findings = output_of("lintian", "--allow-root", "--no-cfg", "--fail-on", "error,warning", deb)
    assert not re.search("^[EW]:", findings, re.M)


def test_systemd_accepts_the_unit_and_finds_it_little_exposed(unpacked, tmp_path):
    unit = tmp_path / "headcount.service"
    # It insists that the program exists.
    unit.write_text((unpacked / UNIT).read_text().replace("=/usr/bin/", f"={unpacked}/usr/bin/"))
    assert output_of("systemd-analyze", "verify", "--man=no", "--recursive-errors=no", unit) == ""
    report = output_of("systemd-analyze", "security", "--offline=true", unit)
    assert float(re.search(r"Overall exposure level for \S+ ([\d.]+)", report)[1]) < 2


def test_the_server_starts_on_the_configuration_with_every_example_in_it_switched_on(serve, tmp_path):
    text = (ROOT / "packaging/headcount.toml").read_text()
    assert tomllib.loads(text) == {"db": "/var/lib/headcount/headcount.db"}
    config = tmp_path / "headcount.toml"
    server = serve("--config", config, start=False)
    # Towards a port on which nothing listens.
    nowhere = f"//127.0.0.1:{free_port()}"
    config.write_text(re.sub(r"//127\.0\.0\.1:\d+", nowhere, re.sub(r"^#(?=\S)", "", text, flags=re.M)))
    (tmp_path / "webhook-secret").write_text("a secret of some length\n")
    output_of("openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=localhost", "-addext",
              "subjectAltName=IP:127.0.0.1", "-out", "fullchain.pem", "-keyout", "privkey.pem", cwd=tmp_path)
    trust = ssl.create_default_context(cafile=tmp_path / "fullchain.pem")

    def ready():
        if not server.running:
            pytest.fail(server.log)
        connection = http.client.HTTPSConnection("127.0.0.1", server.port, context=trust)
        with contextlib.closing(connection), contextlib.suppress(ConnectionError):
            connection.request("GET", "/readyz")
            return connection.getresponse().status == 200
        return False

    server.launch()
    eventually(ready)
