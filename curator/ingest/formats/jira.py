"""Jira's CSV export. It repeats a column for each comment and each label."""

import re
from collections.abc import Iterator

from curator.ingest.building import people
from curator.ingest.columns import plain
from curator.ingest.dialogue.parts import Raw
from curator.ingest.formats.bug_reports import bug_report
from curator.ingest.found import Found
from curator.ingest.records import Record

_NAMES = {
    "key": "issuekey workitemkey 问题关键字 事务密钥 密钥",
    "summary": "summary 概要 摘要",
    "description": "description 描述",
    "created": "created 已创建 创建日期",
    "reporter": "reporter reporterid 报告人",
    "person": "reporter creator assignee 报告人 创建者 经办人",
    "comment": "comment 评论 注释",
    "labels": "labels 标签",
    "type": "issuetype worktype 问题类型",
    "status": "status 状态",
    "priority": "priority 优先级",
}
_REPEAT = re.compile(r" \(\d+\)$")
_COMMENT = re.compile(r"[^;\n]*\d:\d\d[^;\n]*;([^;\n]*);(.*)", re.DOTALL)


def recognises(fields: Raw) -> bool:
    names = set(map(plain, fields))
    return all(names.intersection(_NAMES[field].split()) for field in ("key", "summary"))


def read(record: Record) -> Iterator[Found]:
    cells = [(plain(_REPEAT.sub("", name)), str(it)) for name, it in record.value.items() if it]
    every = {
        field: [it for name, it in cells if name in names.split()]
        for field, names in _NAMES.items()
    }
    first = {field: next(iter(values), None) for field, values in every.items()}
    if not first["key"] or not first["summary"]:
        raise ValueError("has no issue key or no summary. Mend the row, or remove it")
    signed = [(_COMMENT.fullmatch(cell), cell) for cell in every["comment"]]
    comments = [(it[1] in every["reporter"], it[2]) if it else (False, cell) for it, cell in signed]
    about = {field: first[field] for field in ("type", "status", "priority")}
    about_all = {
        "id": first["key"].strip(),
        "labels": every["labels"] or None,
        "people": people(every["person"]),
    }
    yield record.found(
        bug_report(
            about | about_all, first["summary"], first["description"], first["created"], comments
        )
    )
