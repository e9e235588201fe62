"""Runs `report` on a file that a test has made."""

import json
import shlex


class Reader:
    def __init__(self, headcount, folder):
        self.headcount, self.folder = headcount, folder

    def run(self, contents, *flags):
        (self.folder / "log").write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return self.headcount("report", "log", "--format", "json", "--by", "all", *flags)

    def __call__(self, contents, *flags, status=0):
        return self.outcome(self.run(contents, *flags), status)

    @staticmethod
    def outcome(done, status=0):
        """The whole site's figures, with the report's other fields and its `zones`."""
        assert done.returncode == status, done.stderr
        document = json.loads(done.stdout)
        zones = {bucket["zone_id"]: bucket for bucket in document["buckets"]}
        return zones.pop(None) | document | {"zones": zones, "notes": "\n".join(document["notes"])}

    def refusal(self, contents, *flags):
        done = self.run(contents, *flags)
        assert done.returncode == 2, done.stdout
        return done.stderr

    def advice(self, contents, *flags):
        """The outcome of each command that the refusal gives, by the line above it."""
        lines = self.refusal(contents, *flags).replace("YYYY-MM-DD", "2024-03-14").splitlines()
        return {
            when: self.outcome(self.headcount(*shlex.split(command)[1:]))
            for when, command in zip(lines, lines[1:])
            if command.startswith("  ")
        }
