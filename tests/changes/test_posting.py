"""One comment on a pull or merge request, kept up to date."""

import pytest

from lineal.connections.forges import post_comment
from lineal.model.errors import LinealError
from tests.changes.forges import GitHub, GitLab
from tests.sources.warehouses.stand_in import Reply, no_waits, stand_in  # noqa: F401

on_github = pytest.mark.parametrize("forge", [GitHub], indirect=True)
on_gitlab = pytest.mark.parametrize("forge", [GitLab], indirect=True)


@pytest.fixture(params=[GitHub, GitLab])
def forge(request, tmp_path, monkeypatch):
    with request.param().serving() as served:
        for name, value in served.variables(tmp_path).items():
            monkeypatch.setenv(name, value)
        yield served


def texts(forge):
    return [body.partition("\n\n")[2] for body in forge.bodies]


def refusal():
    with pytest.raises(LinealError) as raised:
        post_comment("hello")
    return str(raised.value)


def test_a_second_post_updates_the_first(forge):
    assert post_comment("one") == post_comment("twö") == forge.link(1)
    assert texts(forge) == ["twö"]


def test_its_comment_is_found_on_a_later_page(forge):
    for _ in range(2):
        for number in range(130):
            forge.add("Looks good", "reviewer" if number else None)
        assert post_comment(f"after {len(forge.comments)}") == forge.link(131)
    assert [text for text in texts(forge) if text] == ["after 261"]


def test_a_copy_or_a_quotation_is_left_alone(forge):
    post_comment("one")
    body = forge.comments.pop()["body"]
    forge.add(body, "reviewer")
    forge.add(f"Another job says:\n{body}", forge.me)
    assert post_comment("two") == forge.link(3)
    assert forge.bodies[:2] == [body, f"Another job says:\n{body}"]


def test_each_key_has_its_own_comment(forge):
    for text, key in ("a", "sales"), ("b", "sales --> eu"), ("c", ""), ("d", "sales"):
        post_comment(text, key)
    assert texts(forge) == ["d", "b", "c"]


@pytest.mark.parametrize("is_stored", [True, False])
@pytest.mark.parametrize("reply", [Reply(b"", 502), Reply({"id": 1}, 201, cut=True)])
def test_a_creation_without_an_answer_leaves_one_comment(forge, is_stored, reply):
    forge.mishaps = [(is_stored, reply)]
    assert post_comment("one") == forge.link(1)
    assert texts(forge) == ["one"]


def test_it_gives_up_on_a_server_that_keeps_failing(forge):
    forge.mishaps = [(False, Reply(b"", 503))] * 4
    assert "HTTP 503" in refusal()
    assert len(forge.mishaps) == 1


def test_a_read_only_token_is_explained(forge):
    forge.is_read_only = True
    message = refusal()
    assert forge.refusal in message
    assert "fork" in message


def test_a_wrong_token_is_not_shown(forge, monkeypatch):
    for name in "GITHUB_TOKEN", "GITLAB_TOKEN":
        monkeypatch.setenv(name, "expired-secret")
    message = refusal()
    assert "HTTP 401" in message
    assert "expired-secret" not in message


def test_a_redirect_is_not_followed(forge):
    with stand_in(lambda request: {}) as elsewhere:
        forge.mishaps = [(False, Reply(b"", 307, {"Location": elsewhere.url}))]
        assert "redirect" in refusal()
    assert elsewhere.requests == []


@on_github
def test_the_token_goes_to_one_server(forge, monkeypatch):
    with stand_in(lambda request: {}) as elsewhere:
        monkeypatch.setenv("GITHUB_GRAPHQL_URL", elsewhere.url)
        assert "another server" in refusal()
    assert elsewhere.requests == []


@on_github
@pytest.mark.parametrize("event", ['{"ref": "refs/heads/main"}', "[]", ""])
def test_a_push_has_no_pull_request(forge, tmp_path, event):
    (tmp_path / "event.json").write_text(event)
    assert "on: pull_request" in refusal()


@on_gitlab
@pytest.mark.parametrize(
    ("variable", "advice"),
    [
        ("GITLAB_TOKEN", "CI_JOB_TOKEN cannot comment"),
        ("CI_MERGE_REQUEST_IID", "merge_request_event"),
        ("GITLAB_CI", "only from GitHub Actions or GitLab CI"),
    ],
)
def test_a_missing_variable_is_explained(forge, monkeypatch, variable, advice):
    monkeypatch.delenv(variable)
    assert advice in refusal()
    assert forge.requests == []
