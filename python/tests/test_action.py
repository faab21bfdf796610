"""The GitHub Action's scripts and `dbt-impact comment`, against a local stand-in for the API."""

import json
import os
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest
import yaml

from testkit.examples import REPOSITORY

ACTION = yaml.safe_load((REPOSITORY / "action.yml").read_text())
BOT = "github-actions[bot]"
# Stands in for `diff`, which has tests of its own. `comment` is the real one.
COMMAND = f"""#!/bin/sh
[ "$1" = diff ] || exec "{sys.executable}" -m dbt_impact "$@"
printf '%s\\n' "$@" "token:$GITHUB_TOKEN" > "$RUNNER_TEMP/arguments"
printf '%s' "$REVIEW"
exit "$EXIT"
"""


class Api(BaseHTTPRequestHandler):
    """The three calls on issue comments, as GitHub's REST reference gives them."""

    def do_GET(self):
        query = {key: int(each[0]) for key, each in parse_qs(urlsplit(self.path).query).items()}
        size = min(query.get("per_page", 30), 100)
        start = (query.get("page", 1) - 1) * size
        assert self.path.startswith("/repos/shop/dbt/issues/7/comments?")
        self._answer(200, self.server.comments[start : start + size])

    def do_POST(self):
        assert self.path == "/repos/shop/dbt/issues/7/comments"
        comments = self.server.comments
        if (body := self._body()) is not None:
            comments.append({"id": len(comments) + 1, "user": {"login": BOT}, "body": body})
            self._answer(201, comments[-1])

    def do_PATCH(self):
        number = int(re.fullmatch(r"/repos/shop/dbt/issues/comments/(\d+)", self.path)[1])
        if (body := self._body()) is not None:
            self.server.comments[number - 1]["body"] = body
            self._answer(200, self.server.comments[number - 1])

    def _body(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["body"]
        if self.headers["Authorization"] == "Bearer writes":
            return body
        return self._answer(403, {"message": "Resource not accessible by integration"})

    def _answer(self, status, content):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def github():
    server = HTTPServer(("127.0.0.1", 0), Api)
    server.comments = []
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.shutdown()


@pytest.fixture
def run_action(github, tmp_path):
    """Run the steps as a runner would, and return the exit code of the last."""
    (tmp_path / "dbt-impact").write_text(COMMAND)
    (tmp_path / "dbt-impact").chmod(0o755)

    def run(review="### Fine", status=0, event="pull_request", head="shop/dbt", **inputs):
        values = {f"inputs.{name}": each.get("default") for name, each in ACTION["inputs"].items()}
        values |= {
            f"inputs.{k}": v for k, v in ({"state": "prod", "token": "writes"} | inputs).items()
        }
        values |= {"github.event.pull_request.head.repo.full_name": head}
        values |= {"github.event.pull_request.number": "7"}
        runner = {
            "PATH": f"{tmp_path}:{os.environ['PATH']}",
            "GITHUB_API_URL": f"http://127.0.0.1:{github.server_port}",
            "GITHUB_REPOSITORY": "shop/dbt",
            "GITHUB_EVENT_NAME": event,
            "GITHUB_OUTPUT": str(tmp_path / "output"),
            "GITHUB_STEP_SUMMARY": str(tmp_path / "summary"),
            "RUNNER_TEMP": str(tmp_path),
            "REVIEW": review,
            "EXIT": str(status),
        }
        for step in ACTION["runs"]["steps"]:
            assert "${{" not in step["run"]
            own = {name: values[text.split()[1]] for name, text in step["env"].items()}
            command = ["bash", "-eo", "pipefail", "-c", step["run"]]
            code = subprocess.run(command, env=runner | own, cwd=tmp_path, check=False).returncode
            values["steps.review.outputs.status"] = (tmp_path / "output").read_text()[-2]
        return code

    return run


def test_it_keeps_one_comment_up_to_date_and_leaves_others_alone(run_action, github):
    forged = {"user": {"login": "someone"}, "body": "<!-- dbt-impact: . -->\nmine"}
    github.comments += [forged | {"id": number + 1} for number in range(130)]

    assert run_action("### First") == 0
    assert run_action("### Blocked ñ", status=1) == 1

    assert [each["body"] for each in github.comments[130:]] == [
        "<!-- dbt-impact: . -->\n### Blocked ñ"
    ]
    assert {each["body"] for each in github.comments[:130]} == {forged["body"]}


def test_a_failed_review_replaces_the_old_comment_and_fails_the_job(run_action, github):
    run_action("### Fine")
    assert run_action("", status=2) == 2
    assert "Not reviewed" in github.comments[0]["body"]


def test_inputs_stay_text_and_the_branch_never_sees_the_token(run_action, tmp_path):
    run_action(**{"allow": "a board\r\n\n$(touch ran)", "fail-on": "customer"})

    arguments = (tmp_path / "arguments").read_text().splitlines()
    assert arguments[-4:] == [
        "--fail-on=customer",
        "--allow=a board",
        "--allow=$(touch ran)",
        "token:",
    ]
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("event", ["pull_request", "pull_request_target"])
def test_a_fork_is_not_compiled_and_passes_no_gate(run_action, github, tmp_path, event):
    assert run_action(event=event, head="stranger/dbt") == 0
    assert run_action(event=event, head="stranger/dbt", **{"fail-on": "customer"}) == 1

    assert not (tmp_path / "arguments").exists()
    assert github.comments == []
    assert "did not review" in (tmp_path / "summary").read_text()


def test_a_token_that_only_reads_leaves_the_review_in_the_summary(run_action, github, tmp_path):
    assert run_action("### Fine", token="reads") == 0
    assert (github.comments, (tmp_path / "summary").read_text()) == ([], "### Fine")
