"""GitHub issues, from `gh issue list --json` or the REST API."""

from collections.abc import Iterator

from curator.ingest.building import people, picked
from curator.ingest.dialogue.parts import Raw, first_of
from curator.ingest.formats.bug_reports import bug_report
from curator.ingest.found import Found
from curator.ingest.records import Record


def recognises(fields: Raw) -> bool:
    is_numbered = "number" in fields or "/issues/" in str(fields.get("url"))
    return "title" in fields and (is_numbered or {"body", "author", "labels"} <= fields.keys())


def read(record: Record) -> Iterator[Found]:
    issue = record.value
    comments = issue["comments"] if isinstance(issue.get("comments"), list) else []
    authors = [first_of(it, "author", "user") or {} for it in (issue, *comments)]
    reporter = authors[0].get("login")
    humans = [it for it in (*authors, *(issue.get("assignees") or ())) if not _is_bot(it)]
    url = first_of(issue, "html_url", "url")
    about = picked(issue, "state") | {
        "id": first_of(issue, "number", "url"),
        "url": url,
        "labels": [it["name"] if isinstance(it, dict) else it for it in issue.get("labels") or ()]
        or None,
        "people": people(author.get(key) for author in humans for key in ("name", "login")),
    }
    said = [
        (bool(reporter) and author.get("login") == reporter, comment.get("body"))
        for author, comment in zip(authors[1:], comments, strict=True)
    ]
    time = first_of(issue, "createdAt", "created_at")
    yield record.found(bug_report(about, issue["title"], issue.get("body"), time, said))


def _is_bot(author: Raw) -> bool:
    login = str(author.get("login"))
    is_named_so = login.endswith("[bot]") or login in ("github-actions", "dependabot")
    return is_named_so or bool(author.get("is_bot")) or author.get("type") == "Bot"
