"""Keeps one comment up to date on the pull or merge request that a CI job runs for."""

import hashlib
import os
from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

import msgspec
import tenacity

from lineal.connections import rest
from lineal.connections.address import Address
from lineal.connections.databases import DatabaseError
from lineal.connections.failures import Failure
from lineal.model.errors import LinealError

_CREATIONS = 3


class _Account(msgspec.Struct):
    login: str = ""
    username: str = ""


class _Comment(msgspec.Struct):
    """GitHub gives `user` and `html_url`, and GitLab `author`."""

    id: int
    body: str | None = None
    user: _Account | None = None
    author: _Account | None = None
    html_url: str = ""


def post_comment(body: str, key: str = "") -> str:
    """Returns the comment's URL. Each `key` has a comment of its own."""
    marker = f"<!-- lineal diff {hashlib.sha256(os.fsencode(key)).hexdigest()[:16]} -->"
    with _this_request() as request:
        return request.link(request.keep(marker, f"{marker}\n\n{body}"))


def _this_request() -> "_Request":
    if os.environ.get("GITHUB_ACTIONS"):
        return _PullRequest()
    if os.environ.get("GITLAB_CI"):
        return _MergeRequest()
    hint = "Elsewhere, post what --format markdown prints."
    raise LinealError("A comment can be posted only from GitHub Actions or GitLab CI.", hint)


class _Request(rest.Api, ABC):
    comments: str
    refusal_hint: str

    def __init__(self, url: str, token: str) -> None:
        super().__init__(Address.of(url), url, lambda: {"Authorization": f"Bearer {token}"})

    @abstractmethod
    def me(self) -> _Account: ...

    @abstractmethod
    def update(self, comment: _Comment, body: str) -> _Comment: ...

    @abstractmethod
    def link(self, comment: _Comment) -> str: ...

    def keep(self, marker: str, body: str) -> _Comment:
        """A creation that got no answer may have worked, so each attempt looks first."""
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(_is_lost),
            wait=tenacity.wait_exponential(4 * rest.FIRST_WAIT_S),
            stop=tenacity.stop_after_attempt(_CREATIONS),
            reraise=True,
        )
        return retrying(self._write, self.me(), marker, body)

    def error(self, failure: Failure, cause: object) -> DatabaseError:
        is_refusal = failure in (Failure.SIGN_IN, Failure.PRIVILEGE, Failure.MISSING)
        error = DatabaseError(
            super().error(failure, cause).message,
            self.refusal_hint if is_refusal else "Run the job again once the server answers.",
        )
        error.failure = failure
        return error

    def _write(self, me: _Account, marker: str, body: str) -> _Comment:
        for comment in self._listed():
            if me in (comment.user, comment.author) and (comment.body or "").startswith(marker):
                return self.update(comment, body)
        created = self.send("POST", self.comments, json={"body": body}, attempts=1)
        return self.read(created, _Comment)

    def _listed(self) -> Iterator[_Comment]:
        # Behind a proxy, the link to the next page can name another host.
        for page in count(1):
            response = self.send("GET", self.comments, params={"per_page": 100, "page": page})
            yield from (comments := self.read(response, list[_Comment]))
            if not comments or "next" not in response.links:
                return


class _PullRequest(_Request):
    refusal_hint = (
        "Give the job `permissions: pull-requests: write`. For a pull request from a fork or from "
        "Dependabot the token is read-only: see the job's summary instead."
    )

    def __init__(self) -> None:
        self._issues = f"/repos/{_variable('GITHUB_REPOSITORY')}/issues"
        self.comments = f"{self._issues}/{_pull_number()}/comments"
        token = _variable("GITHUB_TOKEN", "Set it in the step's env, to ${{ github.token }}.")
        super().__init__(_variable("GITHUB_API_URL"), token)

    def me(self) -> _Account:
        # A workflow's own token may not call GET /user.
        query = {"query": "query { viewer { login } }"}
        reply = self.post(_variable("GITHUB_GRAPHQL_URL"), query, dict[str, Any])
        if not (viewer := (reply.get("data") or {}).get("viewer")):
            raise self.error(Failure.PRIVILEGE, "it does not say whose token this is")
        return _Account(login=viewer["login"])

    def update(self, comment: _Comment, body: str) -> _Comment:
        path = f"{self._issues}/comments/{comment.id}"
        return self.read(self.send("PATCH", path, json={"body": body}), _Comment)

    def link(self, comment: _Comment) -> str:
        return comment.html_url


class _MergeRequest(_Request):
    refusal_hint = (
        "Set GITLAB_TOKEN to an access token with the scope api: CI_JOB_TOKEN cannot comment. "
        "A fork's pipeline does not get the project's variables."
    )

    def __init__(self) -> None:
        hint = 'Run the job with the rule `if: $CI_PIPELINE_SOURCE == "merge_request_event"`.'
        request = f"merge_requests/{_variable('CI_MERGE_REQUEST_IID', hint)}"
        self.comments = f"/projects/{_variable('CI_MERGE_REQUEST_PROJECT_ID')}/{request}/notes"
        self._page = f"{_variable('CI_MERGE_REQUEST_PROJECT_URL')}/-/{request}"
        super().__init__(_variable("CI_API_V4_URL"), _variable("GITLAB_TOKEN", self.refusal_hint))

    def me(self) -> _Account:
        return self.get("/user", _Account)

    def update(self, comment: _Comment, body: str) -> _Comment:
        path = f"{self.comments}/{comment.id}"
        return self.read(self.send("PUT", path, json={"body": body}), _Comment)

    def link(self, comment: _Comment) -> str:
        return f"{self._page}#note_{comment.id}"


def _is_lost(error: BaseException) -> bool:
    return isinstance(error, DatabaseError) and error.failure is Failure.LOST


def _variable(name: str, hint: str = "The CI sets it: pass it on to this command.") -> str:
    if not (value := os.environ.get(name, "").strip()):
        raise LinealError(f"{name} is not set.", hint)
    return value


def _pull_number() -> int:
    try:
        event = msgspec.json.decode(Path(_variable("GITHUB_EVENT_PATH")).read_bytes())
        return int(event["pull_request"]["number"])
    except (OSError, ValueError, LookupError, TypeError):
        message = "GITHUB_EVENT_PATH names no pull request's event."
        raise LinealError(message, "Run the workflow `on: pull_request`.") from None
