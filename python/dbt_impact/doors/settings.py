"""Works out the Jinja in a setting of dbt_project.yml, as dbt would."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from jinja2 import StrictUndefined, TemplateError
from jinja2.sandbox import SandboxedEnvironment

from dbt_impact.errors import UserError


def rendered(value: Any, variables: Mapping[str, Any]) -> Any:
    if not isinstance(value, str) or "{" not in value:
        return value

    def var(name: str, *default: Any) -> Any:
        return rendered(variables[name], variables) if name in variables else default[0]

    def env_var(name: str, *default: str) -> str:
        return os.environ[name] if name in os.environ else default[0]

    environment = SandboxedEnvironment(undefined=StrictUndefined)
    environment.filters |= dict.fromkeys(("as_text", "as_number", "as_native"), str)
    try:
        return environment.from_string(value).render(var=var, env_var=env_var)
    except (TemplateError, IndexError, RecursionError):
        raise UserError(
            f"cannot work out {value!r} of dbt_project.yml without loading the project; "
            "give that setting with --vars or its own option"
        ) from None
