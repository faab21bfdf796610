"""Post a review on a GitHub pull request, or update the comment that an earlier run posted."""

from __future__ import annotations

import json
import os
import re
from argparse import ArgumentParser, Namespace
from itertools import count
from pathlib import Path
from typing import Any
from urllib.error import HTTPError, URLError
from urllib.request import Request, urlopen

from dbt_impact.commands import common
from dbt_impact.errors import UserError

_PAGE = 100
_MOST_CHARACTERS = 65_536


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="what `dbt-impact diff --format markdown` printed")
    parser.add_argument("--pull-request", type=int, required=True, metavar="NUMBER")
    parser.add_argument(
        "--name", default="review", help="tells the reviews of several projects apart"
    )
    parser.add_argument(
        "--author", default="github-actions[bot]", help="the login that GITHUB_TOKEN posts as"
    )


def run(args: Namespace) -> int:
    repository = os.environ.get("GITHUB_REPOSITORY")
    if not repository or not os.environ.get("GITHUB_TOKEN"):
        raise UserError("set GITHUB_REPOSITORY, as in owner/name, and GITHUB_TOKEN")
    mark = f"<!-- dbt-impact: {re.sub(r'[^A-Za-z0-9_./]', '_', args.name)} -->"
    try:
        body = f"{mark}\n{args.file.read_text(encoding='utf-8-sig')}"
    except (OSError, UnicodeError) as error:
        raise UserError(f"cannot read {args.file} ({error})") from None
    if not body.removeprefix(mark).strip() or len(body) > _MOST_CHARACTERS:
        raise UserError(f"{args.file} is empty, or longer than a comment may be")

    issues = f"/repos/{repository}/issues"
    comments = f"{issues}/{args.pull_request}/comments"
    try:
        if earlier := _own_comment(comments, mark, args.author):
            _call("PATCH", f"{issues}/comments/{earlier}", body)
        else:
            _call("POST", comments, body)
    except HTTPError as error:
        # A fork's token can only read. The review is still in the job's summary.
        if error.code == 403 and error.headers.get("x-ratelimit-remaining") != "0":
            common.warn("the token may not comment, as on a pull request from a fork")
            return 0
        raise UserError(f"GitHub answered {error.code} {error.reason}; check the token") from None
    except (URLError, TimeoutError) as error:
        raise UserError(f"cannot reach GitHub ({error}); try again") from None
    print("Updated the comment" if earlier else "Posted a comment")
    return 0


def _own_comment(comments: str, mark: str, author: str) -> int | None:
    """Anybody can write the mark, so the comment must also be by the token's login."""
    for page in count(1):
        found = _call("GET", f"{comments}?per_page={_PAGE}&page={page}")
        for each in found:
            if (each.get("user") or {}).get("login") == author and each["body"].startswith(mark):
                return int(each["id"])
        if len(found) < _PAGE:
            break
    return None


def _call(method: str, path: str, body: str | None = None) -> Any:
    url = os.environ.get("GITHUB_API_URL", "https://api.github.com").rstrip("/") + path
    data = None if body is None else json.dumps({"body": body}).encode()
    headers = {"Accept": "application/vnd.github+json", "Content-Type": "application/json"}
    request = Request(url, data, headers | {"X-GitHub-Api-Version": "2022-11-28"}, method=method)
    request.add_unredirected_header("Authorization", f"Bearer {os.environ['GITHUB_TOKEN']}")
    with urlopen(request, timeout=30) as response:
        return json.load(response)
