"""What the tests of the install and of the package share."""

import pathlib
import subprocess

from harness import environment

ROOT = pathlib.Path(__file__).resolve().parents[3]


def output_of(*command, **options):
    """Both streams of a command that must succeed."""
    done = subprocess.run(command, env=environment(), stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True, timeout=300, **options)
    assert done.returncode == 0, done.stdout
    return done.stdout


def files_under(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}
