"""How to read the chosen files: a spreadsheet's columns, and what is seldom needed."""

from contextlib import suppress
from typing import IO

import streamlit as st

from curator.ingest.reading import (
    FORMATS,
    TABLE_FIELDS,
    ReadOptions,
    TableColumns,
    read_mapping,
    table_columns,
)
from evaluator.faults import InputError
from evaluator.language import t

_ENCODINGS = ["utf-8", "gb18030", "big5", "utf-16", "cp1252"]


def choose(files: list[tuple[str, IO[bytes]]]) -> ReadOptions:
    mapping_step = st.container()
    with st.expander(t("Not read correctly?")):
        with st.container(horizontal=True):
            log_format = st.selectbox(t("Format"), FORMATS, None, placeholder=t("Detect it"))
            encoding = st.selectbox(t("Encoding"), _ENCODINGS)
        typed = st.text_input(t("Where fields are, if elsewhere"), placeholder="messages=traj")
    mapping = read_mapping(typed.replace(",", " ").replace("，", " ").split())
    if columns := _first_table(files, ReadOptions(log_format, encoding)):
        with mapping_step, st.container(border=True):
            mapping = _map_columns(columns) | mapping
    return ReadOptions(log_format, encoding, mapping)


def _first_table(files: list[tuple[str, IO[bytes]]], options: ReadOptions) -> TableColumns | None:
    for file in files:
        with suppress(InputError):  # The preview says why it cannot be read.
            if columns := table_columns(file, options):
                return columns
    return None


def _map_columns(columns: TableColumns) -> dict[str, str]:
    """Nothing, if the columns stay as recognised: other files may have headers of their own."""
    labels = {
        "question": t("The user's question"),
        "answer": t("The agent's answer"),
        "role": t("Who speaks"),
        "content": t("What they say"),
        "conversation_id": t("Conversation id"),
        "created_at": t("Time"),
        "feedback": t("Rating"),
        "comment": t("Comment"),
    }
    layouts = {
        ("question", "answer"): t("A question and its answer"),
        ("role", "content"): t("One message"),
    }
    key = f"column {columns.names}"
    layout = st.segmented_control(
        t("Each row of the sheet is"),
        layouts,
        default=next((it for it in layouts if set(it) <= columns.recognised.keys()), None)
        or next(iter(layouts)),
        required=True,
        format_func=layouts.__getitem__,
        key=key,
    )
    optional = [name for name in labels if name in TABLE_FIELDS and name not in sum(layouts, ())]
    chosen, sides = {}, st.columns(2)
    for position, name in enumerate([*(layout or ()), *optional]):
        found = columns.recognised.get(name)
        column = sides[position % 2].selectbox(
            labels[name],
            columns.names,
            columns.names.index(found) if found in columns.names else None,
            placeholder=t("None") if name in optional else t("Choose a column"),
            key=f"{key} {name}",
        )
        if column:
            chosen[name] = column
    return {} if chosen.items() <= columns.recognised.items() else chosen
