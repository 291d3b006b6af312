"""Loaded by Schemathesis. It could not guess a project's id, and would get no further than `not_found`."""

import os

import schemathesis


@schemathesis.hook
def before_call(_, case, **__):
    if isinstance(case.body, dict) and isinstance(case.body.get("projectId"), str):
        case.body["projectId"] = os.environ["FUZZ_PROJECT"]
