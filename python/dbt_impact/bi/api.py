"""Calls a BI server's API. Any failure ends the import, so the last seed stays as it was."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

import requests
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

from dbt_impact.bi.options import is_address
from dbt_impact.errors import UserError

_TIMEOUT_SECONDS = (10, 120)
_RETRY = Retry(
    total=5,
    connect=1,
    backoff_factor=0.5,
    status_forcelist=(429, 502, 503, 504),
    raise_on_status=False,
    redirect=False,
)


class Api:
    def __init__(self, url: str, credentials: str) -> None:
        """`credentials` names the environment variables that a refused call should point to."""
        if not is_address(url):
            raise UserError(f"give the server's address alone, and set {credentials} to log in")
        self.url = url.rstrip("/")
        self.credentials = credentials
        self.session = requests.Session()
        self.session.mount(self.url, HTTPAdapter(max_retries=_RETRY))

    def get(self, path: str, absent: Collection[int] = (), **params: Any) -> Any:
        """The JSON of the answer, or None if its status is one of `absent`."""
        return self._call("GET", path, absent, params=params)

    def post(self, path: str, body: Any) -> Any:
        return self._call("POST", path, (), json=body)

    def _call(self, method: str, path: str, absent: Collection[int], **arguments: Any) -> Any:
        call = f"{method} {self.url}{path}"
        try:
            # A redirect would carry an API key's header to another host.
            answer = self.session.request(
                method,
                self.url + path,
                timeout=_TIMEOUT_SECONDS,
                allow_redirects=False,
                **arguments,
            )
        except requests.RequestException as error:
            raise UserError(
                f"{call} failed ({type(error).__name__}); check the address and the network"
            ) from None
        status = answer.status_code
        if status in absent:
            return None
        if status in (401, 403):
            raise UserError(f"{call} was refused ({status}); check {self.credentials}")
        if 300 <= status < 400:
            raise UserError(f"{call} was redirected ({status}); give the server's own address")
        if status >= 400:
            raise UserError(f"{call} failed ({status}); check the address, or try again later")
        try:
            return answer.json()
        except ValueError:
            raise UserError(f"{call} gave no JSON; give the server's own address") from None
