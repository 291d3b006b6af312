"""Every operation that a module of this package declares."""

from importlib import import_module
from pkgutil import iter_modules
from typing import Any, get_args

from ai_workspace import api
from ai_workspace.api.operation import Operation, Service


def all_operations() -> list[Operation[Any, Any]]:
    modules = [import_module(module.name) for module in iter_modules(api.__path__, f"{api.__name__}.")]
    found = dict.fromkeys(each for module in modules for each in vars(module).values() if isinstance(each, Operation))
    return sorted(found, key=lambda operation: get_args(Service).index(operation.service))
