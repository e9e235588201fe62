"""scripts/test on the bare Debian. Only scripts/test-debian collects this file."""

import os
import subprocess


def test_scripts_test_needs_nothing_done_by_hand_and_passes(builder):
    log = builder.root.with_name("tests.log")
    # Otherwise its /tmp is a tenth of the memory, which the tests can fill.
    variables = os.environ | {"SYSTEMD_NSPAWN_TMPFS_TMP": "0"}
    with log.open("wb") as output:
        done = subprocess.run(builder.command("/root/headcount/scripts/test"), env=variables,
                              stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    assert done.returncode == 0, f"{log} ends:\n{log.read_text(errors='replace')[-4000:]}"
