"""A server that is given nothing but what its test gives it."""

import json

from harness import Server

WAYS = ("flag", "variable", "file")


class Bare(Server):
    """Has no --listen and no --db of its own. Use it in a `with`."""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        print(self.log[-4000:])
        assert not self.crashed

    def give(self, way, **settings):
        """Each value is text, a number, True or a list."""
        for key, value in settings.items():
            values = value if isinstance(value, list) else [value]
            if way == "flag":
                flag = "--" + key.replace("_", "-")
                self.flags += [flag if each is True else f"{flag}={each}" for each in values]
            elif way == "variable":
                self.env[f"HEADCOUNT_{key.upper()}"] = " ".join(map(str, values))
            else:
                self.env["HEADCOUNT_CONFIG"] = "serve.toml"
                with (self.folder / "serve.toml").open("a") as file:
                    file.write(f"{key} = {json.dumps(value, default=str)}\n")
        return self

    def _arguments(self):
        return self.flags
