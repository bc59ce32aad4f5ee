"""The fields of JSON documents and their types, as facts of the public surface."""

import functools

TYPE_NAMES = {str: "string", bool: "boolean", int: "number", float: "number", list: "array", dict: "object"}


def observed_facts(document):
    """From an example, for a format that has no published schema."""

    def facts_at(value, path):
        yield f"field {document['schema']} {path}"
        if value is not None:
            yield f"field {document['schema']} {path} is {TYPE_NAMES[type(value)]}"
        if isinstance(value, dict):
            for key, member in value.items():
                yield from facts_at(member, f"{path}.{key}")
        elif isinstance(value, list):
            for item in value:
                yield from facts_at(item, f"{path}[]")

    for key, member in document.items():
        yield from facts_at(member, key)


def declared_facts(contract, schema=None):
    """Of `schema`, or else of every format that the API's description and the report's schema name."""
    error = contract["components"]["responses"]["Error"]["content"]["application/json"]["schema"]
    every = {"oneOf": [error, *contract["components"]["schemas"].values(), *contract["$defs"].values()]}
    for form in forms_of(every if schema is None else schema, contract):
        if name := name_of(form):
            yield from (f"field {name} {fact.removeprefix('.')}" for fact in facts_inside(form, "", contract))


def forms_of(schema, contract):
    """Its alternatives, with their references followed."""
    if "$ref" in schema:
        return forms_of(functools.reduce(dict.get, schema["$ref"].split("/")[1:], contract), contract)
    choices = schema.get("oneOf", schema.get("anyOf"))
    return [form for choice in choices for form in forms_of(choice, contract)] if choices else [schema]


def facts_inside(form, path, contract):
    members = {f"{path}.{key}": member for key, member in form.get("properties", {}).items()}
    members |= {f"{path}.*": member for member in form.get("patternProperties", {}).values()}
    members |= {f"{path}[]": form["items"]} if "items" in form else {}
    optional = {f"{path}.{key}" for key in form.get("properties", {}) if key not in form.get("required", [])}
    for place, member in members.items():
        forms = forms_of(member, contract)
        types = {name for one in forms for name in types_of(one)}
        kind = " or ".join(sorted(types - {"null"})) or "anything"
        yield f"{place} is {kind}" + (", if it is there" if place in optional else "")
        if "null" not in types:
            yield f"{place} is never null"
        for one in forms:
            # The causes and each named format have facts of their own.
            if name_of(one):
                yield f"{place} is an {name_of(one)}"
            elif one != contract["$defs"]["cause"]:
                yield from (f"{place} may be {value}" for value in one.get("enum", []) if value is not None)
                yield from facts_inside(one, place, contract)


def name_of(form):
    return form.get("properties", {}).get("schema", {}).get("const")


def types_of(form):
    if "type" in form:
        return [form["type"]] if isinstance(form["type"], str) else form["type"]
    values = [form["const"]] if "const" in form else form.get("enum", [])
    return [TYPE_NAMES.get(type(value), "null") for value in values]
