"""A throwaway certificate authority, and one certificate from it for both a server and a client."""

import subprocess

NEW_KEY = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-days", "2"]


class Certificates:
    """`cert_file` is for the name localhost and for no address. `other_ca_file` has signed nothing."""

    def __init__(self, folder):
        self.ca_file, self.other_ca_file = folder / "ca.pem", folder / "other-ca.pem"
        self.cert_file, self.key_file = folder / "localhost.pem", folder / "localhost.key"

        def make(name, *flags):
            files = ["-subj", f"/CN={name}", "-out", f"{name}.pem", "-keyout", f"{name}.key"]
            command = ["openssl", "req", "-x509", *NEW_KEY, *files, *flags]
            subprocess.run(command, cwd=folder, check=True, capture_output=True)

        make("ca")
        make("other-ca")
        make(
            "localhost", "-CA", "ca.pem", "-CAkey", "ca.key",
            "-addext", "subjectAltName=DNS:localhost", "-addext", "basicConstraints=CA:FALSE",
        )
