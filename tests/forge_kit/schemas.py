"""The services' published schemas, which every request and reply is held to."""

import json
import re
from functools import cache
from pathlib import Path

import graphql
import jsonschema

MODULES = Path(__file__).parent / "node_modules"
BUILT_IN = ("ID", "String", "Boolean", "Int", "Float")
FILLERS = {"string": "x", "integer": 1, "number": 1, "boolean": False, "array": []}


class Refusal(Exception):
    """Raised by a resolver. Its fields go into the GraphQL error."""

    def __init__(self, message, **fields):
        super().__init__(message)
        self.fields = fields


def execute(schema, request, root):
    """Running the query against the schema checks it, its variables and what resolvers give."""
    document = graphql.parse(request.json["query"])
    assert not (problems := graphql.validate(schema, document)), problems
    variables = request.json.get("variables")
    result = graphql.execute_sync(schema, document, root, variable_values=variables)
    errors = result.errors or []
    assert all(isinstance(error.original_error, Refusal) for error in errors), errors
    formatted = [error.formatted | error.original_error.fields for error in errors]
    return {"data": result.data} | ({"errors": formatted} if errors else {})


def _built(text):
    document = graphql.parse(text, no_location=True)
    return graphql.build_ast_schema(document, assume_valid=True)


@cache
def github_graphql():
    text = (MODULES / "@octokit/graphql-schema/schema.graphql").read_text()
    # Descriptions are most of the file, and of the time it takes to parse.
    return _built(re.sub(r'(?s)""".*?"""', "", text))


@cache
def gitlab_graphql():
    return _built((Path(__file__).parent / "gitlab.graphql").read_text())


@cache
def linear_graphql():
    """The SDK ships the schema as generated TypeScript, which this turns back."""
    (file,) = (MODULES / "@linear/sdk/dist").glob("index-*.d.mts")
    text = re.sub(r"(?s)/\*\*.*?\*/", "", file.read_text())
    found = re.findall(r"(?ms)^(?:type|declare enum) ([\w$]+) (?:= (?:\w+ & )*)?\{\n(.*?)^\}", text)
    bodies, definitions = dict(found), {}

    def named(typed, kind):
        if inner := re.fullmatch(r"(?:Input)?Maybe<(.*)>", typed):
            return named(inner[1], kind).removesuffix("!")
        if inner := re.fullmatch(r"Array<(.*)>", typed):
            return f"[{named(inner[1], kind)}]!"
        name = typed.removeprefix('Scalars["').removesuffix('"]')
        if name not in definitions and name not in BUILT_IN:
            definitions[name] = f"scalar {name}"
            waiting.extend([(name, kind)] if name in bodies else [])
        return f"{name}!"

    def fields(name, kind):
        for field, optional, typed in re.findall(r"(?m)^  ([a-z]\w*)(\??): (.*);", bodies[name]):
            arguments = f"{name}{field[0].upper()}{field[1:]}Args"
            listed = f"({' '.join(fields(arguments, 'input'))})" if arguments in bodies else ""
            yield f"{field}{listed}: {named(typed, kind).removesuffix('!' if optional else '')}"

    waiting = [("Query", "type"), ("Mutation", "type")]
    for name, kind in waiting:
        values = re.findall(r'\w+ = "(\w+)"', bodies[name])
        members = " ".join(values or fields(name, kind))
        definitions[name] = f"{'enum' if values else kind} {name} {{ {members} }}"
    return _built("\n".join(definitions.values()))


@cache
def _openapi():
    return json.loads((MODULES / "@octokit/openapi/generated/ghes-3.19.json").read_bytes())


def _resolved(schema):
    while "$ref" in schema:
        _, _, group, name = schema["$ref"].split("/")
        schema = _openapi()["components"][group][name]
    return schema


def _strict(schema):
    """OpenAPI's dialect as JSON Schema, which also refuses a property that isn't described."""
    schema = dict(_resolved(schema))
    if "properties" in schema:
        schema["properties"] = {key: _strict(value) for key, value in schema["properties"].items()}
        schema.setdefault("additionalProperties", False)
    if "items" in schema:
        schema["items"] = _strict(schema["items"])
    return {"anyOf": [{"type": "null"}, schema]} if schema.get("nullable") else schema


def _completed(schema, given):
    """With a filler for each required property that we don't model."""
    schema = _resolved(schema)
    if schema.get("type") == "object" and (given is not ... or not schema.get("nullable")):
        known = dict.fromkeys(schema.get("required", []), ...) | ({} if given is ... else given)
        return {key: _completed(schema["properties"][key], value) for key, value in known.items()}
    if given is not ...:
        return given
    return None if schema.get("nullable") else schema.get("enum", [FILLERS[schema["type"]]])[0]


def github_rest(request, respond):
    """Check the request, and then check and complete the answer that `respond` gives."""
    path = request.path.removeprefix("/api/v3")
    (operation,) = (
        methods[request.method.lower()]
        for template, methods in _openapi()["paths"].items()
        if template.split("/")[-1] == path.split("/")[-1]
        and re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", template), path)
    )
    if request.json is not None:
        schema = operation["requestBody"]["content"]["application/json"]["schema"]
        jsonschema.Draft4Validator(_strict(schema)).validate(request.json)
    answer = respond()
    described = _resolved(operation["responses"].get(str(answer.status), {}))
    assert described or answer.status in (401, 404), f"{answer.status} is not described"
    if "content" in described:
        schema = described["content"]["application/json"]["schema"]
        answer.body = _completed(schema, answer.body)
        jsonschema.Draft4Validator(_strict(schema)).validate(answer.body)
    return answer
