"""Holds requests and replies to an OpenAPI document, more strictly than a client should.

The document leaves objects open, so that fields can be added. Here a field that it does not name is an error.
"""

import functools
import re

import jsonschema

RFC_3339 = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)")
MEANINGFUL_HEADERS = re.compile(r"Headcount-.*|Retry-After|Set-Cookie|ETag", re.IGNORECASE)
FORMATS = jsonschema.FormatChecker(formats=())
FORMATS.checks("date-time")(lambda value: not isinstance(value, str) or RFC_3339.fullmatch(value))


def operations_of(document):
    """{(METHOD, route): operation}"""
    paths = document["paths"].items()
    return {(method.upper(), route): operation for route, item in paths for method, operation in item.items()}


def content_of(response):
    """{media type: its description}, with those that a request has to ask for."""
    return response.get("content", {}) | dict.fromkeys(response.get("x-other-types", ()), {})


class Description:
    """Remembers the `replies` and the `fields` that it has been shown."""

    def __init__(self, document):
        self.document = document
        self.operations = operations_of(document)
        self.replies = set()
        self.fields = set()
        self._validator = jsonschema.validators.extend(
            jsonschema.Draft202012Validator, {"x-field": lambda _, name, *__: self.fields.add(name)}
        )

    def follow(self, node):
        if "$ref" not in node:
            return node
        return functools.reduce(lambda part, key: part[key], node["$ref"].split("/")[1:], self.document)

    def parameters(self, operation, where):
        parameters = map(self.follow, self.operations[operation].get("parameters", []))
        return [parameter["name"] for parameter in parameters if parameter["in"] == where]

    def documented_replies(self):
        """(operation, status, content type) of each but the errors that all operations share."""
        return {
            (operation, status, content_type)
            for operation, described in self.operations.items()
            for status, response in described["responses"].items()
            for content_type in content_of(self.follow(response)) or [None]
            if status != "default"
        }

    def documented_fields(self):
        schemas = self.document["components"]["schemas"].items()
        return {f"{name}.{field}" for name, schema in schemas for field in schema.get("properties", ())}

    def closed(self, schema, name=""):
        """The same without references, with the parts of an allOf as one object, and no room for more."""
        if "$ref" in schema:
            return self.closed(self.follow(schema), schema["$ref"].rpartition("/")[2])
        result = {key: value for key, value in schema.items() if key != "allOf"}
        for key in {"items", "additionalProperties"} & set(schema):
            result[key] = self.closed(schema[key])
        if "oneOf" in schema:
            result["oneOf"] = [self.closed(choice) for choice in schema["oneOf"]]
        if "properties" in schema or "allOf" in schema:
            parts = [self.closed(part) for part in schema.get("allOf", [])]
            fields = [field for part in parts for field in part["properties"].items()]
            for key, field in schema.get("properties", {}).items():
                fields.append((key, self.closed(field) | {"x-field": f"{name}.{key}"}))
            result["properties"] = {}
            for key, field in fields:
                result["properties"].setdefault(key, {"allOf": []})["allOf"].append(field)
            result["required"] = [key for part in (schema, *parts) for key in part.get("required", [])]
            result["additionalProperties"] = False
        return result

    def check(self, value, schema, what):
        errors = self._validator(self.closed(schema), format_checker=FORMATS).iter_errors(value)
        error = jsonschema.exceptions.best_match(errors)
        assert error is None, f"{what}: {error.message}, at {list(error.absolute_path)}"

    def check_request(self, sample):
        operation = self.operations[sample.operation]
        unknown = set(sample.parameters) - set(self.parameters(sample.operation, "query"))
        assert not unknown, f"{sample}: undocumented parameters"
        if sample.body is None:
            assert not self.follow(operation.get("requestBody", {})).get("required"), f"{sample}: no body"
            return
        content = self.follow(operation["requestBody"])["content"]
        assert sample.content_type in content or "*/*" in content, f"{sample}: undocumented content type"
        if sample.content_type == "application/json":
            self.check(sample.document, content[sample.content_type]["schema"], f"the body of {sample}")

    def check_reply(self, sample, reply):
        what = f"{reply.status} to {sample}"
        responses = self.operations[sample.operation]["responses"]
        status = str(reply.status) if str(reply.status) in responses else "default"
        response = self.follow(responses[status])
        headers = set(filter(MEANINGFUL_HEADERS.fullmatch, reply.headers.keys()))
        assert headers <= set(response.get("headers", ())), f"{what}: undocumented headers"
        content_type = None
        if "x-message" in response:
            self.check(reply.body, response["x-message"], what)
        elif "content" in response:
            content, content_type = content_of(response), reply.headers.get_content_type()
            assert content_type in content, f"{what}: undocumented content type {content_type}"
            self.check(reply.body, content[content_type].get("schema", {}), what)
        else:
            assert not reply.body, f"{what}: undocumented body"
        self.replies.add((sample.operation, status, content_type))
