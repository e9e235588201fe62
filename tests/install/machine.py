"""A Debian in a folder, run by systemd-nspawn, whose mounts are in a namespace of its own."""

import contextlib
import ctypes
import os
import pathlib
import shutil
import subprocess

from harness import eventually

PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
CLONE_NEWNET = 0x40000000


def output_of(*command, **options):
    """The standard output of a command that must succeed."""
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout.strip()


def remove(root):
    output_of("rm", "--recursive", "--force", "--one-file-system", root)


class Machine:
    """It shares this machine's network, and runs one script at a time."""

    def __init__(self, root, variables):
        self.root = root
        self.variables = variables
        self.flags = []

    def path(self, inside):
        return self.root / inside.lstrip("/")

    def put(self, file, inside):
        self.path(inside).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, self.path(inside))

    def copy(self, root):
        remove(root)
        output_of("cp", "--archive", self.root, root)
        return Machine(root, self.variables)

    def nspawn(self, *words):
        # The two flags spare it a systemd on this machine.
        return ["systemd-nspawn", "--quiet", "--register=no", "--keep-unit", "--console=pipe",
                f"--directory={self.root}", *self.flags, *words]

    def command(self, script):
        variables = [f"--setenv={name}={value}" for name, value in self.variables.items()]
        return self.nspawn(*variables, "--as-pid2", "/bin/bash", "-euo", "pipefail", "-c", script)

    def run(self, script):
        return output_of(*self.command(script))

    @contextlib.contextmanager
    def running(self, command):
        """Gives the process, whose output is in `log` beside the machine's folder."""
        with self.log.open("wb") as log:
            process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        try:
            yield process
        finally:
            process.terminate()
            process.wait(120)
            print(self.log.read_text(errors="replace")[-4000:])

    @property
    def log(self):
        return self.root.with_suffix(".log")

    @contextlib.contextmanager
    def booted(self):
        """Starts its systemd, with a network of its own that has only loopback."""
        with self.running(self.nspawn("--boot", "--private-network")) as nspawn:

            def init():
                children = output_of("ps", "-o", "pid=,comm=", "--ppid", str(nspawn.pid)).split()
                assert children[1:] == ["systemd"]
                return children[0]

            system = System(eventually(init))
            eventually(lambda: system.run("systemctl is-active multi-user.target"), timeout=120)
            yield system


class System:
    """A machine that has booted."""

    def __init__(self, init):
        self._init = init

    def run(self, script):
        return output_of("nsenter", "--target", self._init, "--mount", "--pid", "--net", "--uts", "--ipc",
                         "/bin/bash", "-euo", "pipefail", "-c", script,
                         env={"PATH": PATH, "DEBIAN_FRONTEND": "noninteractive"})

    @contextlib.contextmanager
    def network(self):
        """Inside this, the thread and what it starts have that machine's loopback."""
        with open("/proc/thread-self/ns/net") as ours, open(f"/proc/{self._init}/ns/net") as theirs:
            _join(theirs)
            try:
                yield
            finally:
                _join(ours)


def _join(namespace):
    if ctypes.CDLL(None, use_errno=True).setns(namespace.fileno(), CLONE_NEWNET) != 0:
        raise OSError(ctypes.get_errno(), "setns")


def _mirror():
    mirrors = output_of("apt-get", "indextargets", "--format", "$(REPO_URI)", "Origin: Debian",
                        "Label: Debian").split()
    assert mirrors, "apt knows no mirror of Debian: run apt-get update, or name one with --mirror=URL"
    return mirrors[0]


def _npm_variables(machine):
    if not shutil.which("npm"):
        return {}
    variables = {"npm_config_registry": output_of("npm", "config", "get", "registry")}
    roots = pathlib.Path(output_of("npm", "config", "get", "cafile"))
    if roots.is_file():
        variables["npm_config_cafile"] = "/etc/npm-roots.pem"
        machine.put(roots, variables["npm_config_cafile"])
    return variables


def bootstrap(root, release, mirror=None):
    """The least that debootstrap makes. It reaches Debian and npm in the way that this machine does.

    One that is there from an earlier run is kept.
    """
    if not root.exists():
        unfinished = root.with_suffix(".unfinished")
        remove(unfinished)
        # With mounts of its own, so that an interrupted run leaves none behind.
        output_of("unshare", "--mount", "debootstrap", "--variant=minbase", release, unfinished,
                  mirror or _mirror())
        unfinished.rename(root)
    proxies = {name: value for name, value in os.environ.items() if name.lower().endswith("_proxy")}
    machine = Machine(root, proxies)
    machine.variables |= _npm_variables(machine)
    machine.put("/etc/hosts", "/etc/hosts")
    transport = output_of("apt-config", "dump", "Acquire::http", "Acquire::https")
    machine.path("/etc/apt/apt.conf.d/90transport").write_text(transport + "\n")
    # These machines are thrown away, so dpkg need not wait for the disk.
    machine.path("/etc/dpkg/dpkg.cfg.d/unsafe-io").write_text("force-unsafe-io\n")
    return machine
