"""A clone by git URL on a bare Debian."""

from demo import check_demo
from machine import output_of


def test_scripts_run_needs_nothing_done_by_hand_and_changes_no_file_of_the_clone(builder):
    assert output_of("git", "-C", builder.path("/root/headcount"), "status", "--porcelain") == ""


def test_what_cmake_installs_runs_the_demo_with_the_checkout_gone(builder):
    installed = builder.run("cd /root/headcount; cmake --install build/release")
    assert "/usr/local/share/man/man1/headcount.1" in installed
    of_redkit = [line for line in installed.splitlines() if "redkit" in line]
    assert all("/usr/local/share/doc/headcount/" in line for line in of_redkit)
    assert "== preact ==" in builder.path("/usr/local/share/doc/headcount/dashboard-licences.txt").read_text()
    checkout = builder.path("/root/headcount")
    hidden = checkout.rename(builder.root.with_name("checkout"))
    try:
        check_demo(builder, "/usr/local/bin/headcount")
    finally:
        hidden.rename(checkout)
