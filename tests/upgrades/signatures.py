"""The functions and classes that a release has, and whether the same calls still fit them."""

import importlib
import inspect
import pkgutil
import tomllib
from contextlib import suppress
from inspect import Parameter
from pathlib import Path

from tests.support.commands import CHECKOUT


def signatures():
    """By `module:name`, the parameters of each function, class and method with no underscore before its name."""
    return {
        f"{module.__name__}:{name}": parameters_of(value)
        for module in _modules()
        for name, value in _defined_in(module, module.__name__)
    }


def parameters_of(value):
    parameters = []
    # A property has no signature, and nor has a class that leaves its arguments to a built-in one.
    with suppress(TypeError, ValueError):
        parameters = inspect.signature(value).parameters.values()
    by_position = [each for each in parameters if each.kind <= Parameter.POSITIONAL_OR_KEYWORD]
    by_name = [each for each in parameters if each.kind in (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY)]
    return {
        "by_position": [each.name for each in by_position],
        "by_name": [each.name for each in by_name],
        "required": sorted({each.name for each in by_position + by_name if each.default is Parameter.empty}),
    }


def broken_calls(released):
    """A name may move to another module, so long as the old one still imports it."""
    for name, old in released.items():
        try:
            new = parameters_of(pkgutil.resolve_name(name))
        except (ImportError, AttributeError):
            yield f"{name} is gone"
            continue
        if new["by_position"][: len(old["by_position"])] != old["by_position"]:
            yield f"{name} takes other arguments by position"
        yield from (f"{name} no longer takes {each}" for each in old["by_name"] if each not in new["by_name"])
        yield from (f"{name} now requires {each}" for each in new["required"] if each not in old["required"])


def _modules():
    wheel = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"]["wheel"]
    for package in (importlib.import_module(Path(path).name) for path in wheel["packages"]):
        yield package
        for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            # These two are run, and not imported.
            if not found.name.endswith((".__main__", ".migrations.env")):
                yield importlib.import_module(found.name)


def _defined_in(owner, module, prefix=""):
    # pydantic adds names such as `Acting[Remember]` to a module.
    for name in [name for name in vars(owner) if name.isidentifier() and not name.startswith("_")]:
        value = getattr(owner, name, None)
        if isinstance(value, property):
            yield prefix + name, value
        elif (inspect.isclass(value) or inspect.isroutine(value)) and getattr(value, "__module__", None) == module:
            yield prefix + name, value
            if inspect.isclass(value) and not prefix:
                yield from _defined_in(value, module, f"{name}.")
