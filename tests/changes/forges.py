"""Stand-ins for the comment APIs of GitHub Enterprise Server and a self-hosted GitLab."""

import json
import re
from contextlib import contextmanager

from tests.sources.warehouses.stand_in import Reply, stand_in

TOKEN = "s3cret-t0ken"


class Forge:
    """`mishaps` are what the next creations do: (whether it is stored, the reply)."""

    def __init__(self):
        self.comments, self.mishaps, self.is_read_only = [], [], False

    @contextmanager
    def serving(self):
        with stand_in(self.answer) as server:
            self.url, self.requests = server.url, server.requests
            yield self

    @property
    def bodies(self):
        return [comment["body"] for comment in self.comments]

    def answer(self, request):
        if request.headers["Authorization"] != f"Bearer {TOKEN}":
            return Reply({"message": f"Bad credentials {request.headers['Authorization']}"}, 401)
        if (request.method, request.path) == ("GET", self.listing):
            return self.page(request.query)
        edited = re.fullmatch(self.editing, f"{request.method} {request.path}")
        if not edited and (request.method, request.path) != ("POST", self.listing):
            return self.other(request)
        if self.is_read_only:
            return Reply({"message": self.refusal}, 403)
        if len(body := request.json["body"]) > self.longest:
            return Reply({"message": "Validation Failed"}, 422)
        if edited:
            comment = self.comments[int(edited[1]) - 1]
            comment["body"] = body
            return comment
        is_stored, reply = self.mishaps.pop(0) if self.mishaps else (True, None)
        comment = is_stored and self.add(body, self.me)
        return reply or Reply(comment, 201)

    def page(self, query):
        size, page = min(int(query.get("per_page", 20)), 100), int(query.get("page", 1))
        link = f'<{self.url}{self.listing}?per_page={size}&page={page + 1}>; rel="next"'
        headers = {"Link": link} if page * size < len(self.comments) else {}
        return Reply(self.comments[:: self.order][(page - 1) * size :][:size], headers=headers)


class GitHub(Forge):
    me, longest, order = "github-actions[bot]", 65_536, 1
    listing = "/api/v3/repos/shop/sql/issues/7/comments"
    editing = r"PATCH /api/v3/repos/shop/sql/issues/comments/(\d+)"
    refusal = "Resource not accessible by integration"

    def add(self, body, author):
        number = len(self.comments) + 1
        user = author and {"login": author}
        self.comments.append(
            {"id": number, "body": body, "user": user, "html_url": self.link(number)}
        )
        return self.comments[-1]

    def link(self, number):
        return f"{self.url}/shop/sql/pull/7#issuecomment-{number}"

    def other(self, request):
        if request.path == "/api/graphql" and "viewer" in request.json["query"]:
            return {"data": {"viewer": {"login": self.me}}}
        return Reply({"message": self.refusal}, 403)

    def variables(self, folder):
        (event := folder / "event.json").write_text(json.dumps({"pull_request": {"number": 7}}))
        return {
            "GITHUB_ACTIONS": "true",
            "GITHUB_API_URL": f"{self.url}/api/v3",
            "GITHUB_GRAPHQL_URL": f"{self.url}/api/graphql",
            "GITHUB_REPOSITORY": "shop/sql",
            "GITHUB_EVENT_PATH": str(event),
            "GITHUB_TOKEN": TOKEN,
        }


class GitLab(Forge):
    me, longest, order = "project_42_bot", 1_000_000, -1
    listing = "/gitlab/api/v4/projects/42/merge_requests/7/notes"
    editing = rf"PUT {listing}/(\d+)"
    refusal = "403 Forbidden"

    def add(self, body, author):
        author = {"id": 5, "username": author or "ghost"}
        self.comments.append({"id": len(self.comments) + 1, "body": body, "author": author})
        return self.comments[-1]

    def link(self, number):
        return f"{self.url}/gitlab/shop/sql/-/merge_requests/7#note_{number}"

    def other(self, request):
        if request.path == "/gitlab/api/v4/user":
            return {"id": 5, "username": self.me}
        return Reply({"message": "404 Not Found"}, 404)

    def variables(self, folder):
        return {
            "GITHUB_ACTIONS": "",
            "GITLAB_CI": "true",
            "CI_API_V4_URL": f"{self.url}/gitlab/api/v4",
            "CI_PROJECT_ID": "43",
            "CI_MERGE_REQUEST_PROJECT_ID": "42",
            "CI_MERGE_REQUEST_PROJECT_URL": f"{self.url}/gitlab/shop/sql",
            "CI_MERGE_REQUEST_IID": "7",
            "GITLAB_TOKEN": TOKEN,
        }
