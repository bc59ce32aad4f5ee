"""The Python package's names and signatures, as facts of the public surface.

They come from its source, since importing a callback needs its trainer.
"""

import ast

from program import ROOT

PACKAGE = ROOT / "python/inquest"


def python_facts():
    for node in module("__init__").body:
        if isinstance(node, ast.ImportFrom):
            for alias in node.names:
                yield from facts_of(definition(node.module, alias.name), "inquest")
    for trainer in "lightning", "huggingface":
        callback = definition(trainer, "InquestCallback")
        # Its other methods are the trainer's to name.
        (constructor,) = (member for member in callback.body if getattr(member, "name", "") == "__init__")
        yield from facts_of(constructor, f"inquest.{trainer}.InquestCallback")


def module(name):
    return ast.parse((PACKAGE / f"{name}.py").read_text())


def definition(module_name, name):
    return next(node for node in module(module_name).body if getattr(node, "name", "") == name)


def facts_of(node, owner):
    if isinstance(node, ast.AnnAssign):
        yield f"python {owner}.{node.target.id} is {ast.unparse(node.annotation)}"
    elif isinstance(node, ast.ClassDef):
        yield f"python {owner}.{node.name} is a class"
        yield from (f"python {owner}.{node.name} is a kind of {ast.unparse(base)}" for base in node.bases)
        for member in node.body:
            yield from facts_of(member, f"{owner}.{node.name}")
    elif isinstance(node, ast.FunctionDef) and is_public(node.name, owner):
        yield from (f"python {owner}.{node.name} {trait}" for trait in traits_of(node))


def is_public(name, owner):
    # A Run comes from init, and is never made by a user.
    return not name.startswith("_") or (name.endswith("__") and (owner, name) != ("inquest.Run", "__init__"))


def traits_of(function):
    is_property = any(ast.unparse(decorator) == "property" for decorator in function.decorator_list)
    yield f"{'is' if is_property else 'returns'} {ast.unparse(function.returns)}"
    given = function.args
    in_order = [one for one in given.args if one.arg != "self"]
    defaults = dict(zip(reversed(in_order), reversed(given.defaults), strict=False))
    defaults |= {one: value for one, value in zip(given.kwonlyargs, given.kw_defaults, strict=True) if value}
    yield f"needs {', '.join(one.arg for one in in_order + given.kwonlyargs if one not in defaults) or 'nothing'}"
    yield from (f"takes {one.arg} at position {position}" for position, one in enumerate(in_order))
    yield from (f"has {one.arg}={ast.unparse(value)} by default" for one, value in defaults.items())
    named = {one.arg: one for one in in_order + given.kwonlyargs} | {"*": given.vararg, "**": given.kwarg}
    for name, one in named.items():
        if one:
            yield from (f"takes {kind} for {name}" for kind in ast.unparse(one.annotation).split(" | "))
