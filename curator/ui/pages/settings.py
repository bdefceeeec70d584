"""Settings: agents, the taxonomy, and the history of edits."""

from pathlib import Path
from typing import Any

import streamlit as st

from curator.history import recent_edits, undo
from curator.review.model import desk_model, missing_key
from curator.review.taxonomy import KINDS, Kind, Tag, add_tag, change_tag, list_tags, merge_tag
from curator.runs.agents import BUILT_IN, list_agents, register_agent, remove_agent
from curator.ui import masking_settings
from curator.ui.session import here
from curator.ui.widgets import dialog, finish, notice, refusals_shown, show
from evaluator.config import DEFAULT_JUDGE_MODEL, read_yaml
from evaluator.language import t


def draw() -> None:
    st.title(t("Settings"), anchor=False)
    sections = {
        t("Taxonomy"): _taxonomy,
        t("Agents and models"): _agents,
        t("Masking"): masking_settings.draw,
        t("History"): _history,
    }
    tabs = st.tabs(list(sections), key="section", on_change="rerun")
    for tab, section in zip(tabs, sections.values(), strict=True):
        if tab.open:
            with tab, refusals_shown():
                section()


def _taxonomy() -> None:
    tags = list_tags(*here())
    headings = [t("Traits: what a case tests"), t("Distractors: the traps in it")]
    for column, kind, heading in zip(st.columns(2, gap="large"), KINDS, headings, strict=True):
        own = [tag for tag in tags if tag.kind == kind]
        with column:
            st.subheader(heading, anchor=False)
            for tag in own:
                with st.container(horizontal=True, wrap=False, key=f"row-{kind}-{tag.name}"):
                    show(
                        "app.named_row",
                        tag.name,
                        t(tag.description),
                        t("retired") if tag.retired else "",
                    )
                    if st.button(t("Edit"), key=f"edit {kind} {tag.name}"):
                        dialog(t("Edit the tag"), _edit_tag, kind, tag, own)
            with st.form(f"add {kind}"), refusals_shown():
                with st.container(horizontal=True):
                    name, description = st.text_input(t("Name")), st.text_input(t("Description"))
                if st.form_submit_button(
                    t("Add a trait") if kind == "trait" else t("Add a distractor")
                ):
                    add_tag(*here(), kind, name, description)
                    st.rerun()
    st.caption(t("Drafts follow a change here. Published versions never do."))


def _edit_tag(kind: Kind, tag: Tag, siblings: list[Tag]) -> None:
    with st.form("tag", border=False):
        name = st.text_input(t("Name"), tag.name)
        description = st.text_input(t("Description"), tag.description)
        retired = st.checkbox(t("Retired: it stays on its cases, and is not offered"), tag.retired)
        others = [other.name for other in siblings if other.name != tag.name]
        into = st.selectbox(t("Or merge it into"), others, None, placeholder=t("None"))
        if not st.form_submit_button(t("Save"), type="primary"):
            return
    if into:
        merge_tag(*here(), kind, tag.name, into)
    else:
        change_tag(*here(), kind, tag.name, new_name=name, description=description, retired=retired)
    finish(t("Done. Settings has the history, where this can be undone."))


def _agents() -> None:
    listed, form = st.columns(2, gap="large")
    with listed:
        st.subheader(t("Agents"), anchor=False)
        for name, settings in list_agents(*here()).items():
            target = settings["target"]
            detail = " · ".join(
                target[key] for key in ("type", "call", "url", "model") if key in target
            )
            with st.container(horizontal=True, wrap=False, key=f"row-{name}"):
                show("app.named_row", name, detail, t("built in") if name in BUILT_IN else "")
                if name not in BUILT_IN and st.button(t("Remove"), key=f"remove {name}"):
                    remove_agent(*here(), name)
                    finish(t("Done. Settings has the history, where this can be undone."))
        st.subheader(t("The model at the desk"), anchor=False)
        if variable := missing_key():
            notice(
                "info",
                t(
                    "Suggest, Vary and proving assertions need {key}. The rest works without it.",
                    key=variable,
                ),
            )
        else:
            notice(
                "success",
                t(
                    "{model} suggests, varies and proves cases. What it is sent is masked.",
                    model=desk_model().model,
                ),
            )
    with form, refusals_shown():
        st.subheader(t("Register an agent"), anchor=False)
        _register()


def _register() -> None:
    kinds = {
        "file": t("A config file"),
        "python": "Python",
        "http": "HTTP",
        "anthropic": "Anthropic",
        "openai": "OpenAI",
    }
    kind = st.segmented_control(
        t("Kind"), kinds, default="file", required=True, format_func=kinds.__getitem__
    )
    with st.form("agent"):
        name = st.text_input(t("Name"))
        if kind == "file":
            path = Path(
                st.text_input(
                    t("The config's path on this machine"), placeholder="eval.yaml"
                ).strip()
            )
        else:
            path, target = Path("agent"), {"type": kind} | _target_fields(kind)
        if st.form_submit_button(t("Register"), type="primary"):
            path = path.expanduser()
            register_agent(
                *here(), name, read_yaml(path) if kind == "file" else {"target": target}, path
            )
            finish(t("{agent} is now on the Runs page.", agent=name))


def _target_fields(kind: str | None) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    if kind == "python":
        fields["folder"] = st.text_input(t("The agent's folder on this machine"))
        fields["call"] = st.text_input(t("Function"), "adapter.py:invoke")
    elif kind == "http":
        fields["url"] = st.text_input(t("Address"))
    else:
        fields["model"] = st.text_input(
            t("Model"), DEFAULT_JUDGE_MODEL if kind == "anthropic" else ""
        )
        fields["base_url"] = st.text_input(t("Base URL"), placeholder=t("Default"))
        fields["system"] = st.text_area(
            t("System prompt"), placeholder=t("Each case's own, as in production")
        )
    fields = {key: value.strip() for key, value in fields.items() if value.strip()}
    return fields | ({"spec": _spec_fields()} if kind in ("python", "http") else {})


def _spec_fields() -> dict[str, Any]:
    with st.container(horizontal=True):
        module = st.text_input(t("Its module in production"), placeholder="shop.agent")
        factory = st.text_input(t("The function that builds it there"), placeholder="build_agent")
    lines = st.text_area(
        t("How runs differ from production, one to a line: what | why"),
        placeholder=t("Orders come from a fixture | Runs must not touch real orders"),
    )
    parts = (line.partition("|") for line in lines.splitlines() if line.strip())
    divergences = [{"what": what.strip(), "reason": why.strip()} for what, _, why in parts]
    return {"production_module": module, "production_factory": factory, "divergences": divergences}


def _history() -> None:
    edits = recent_edits(*here())
    if not edits:
        notice(
            "info", t("Nothing has been edited yet. Each edit is listed here, and can be undone.")
        )
    for edit in edits:
        with st.container(horizontal=True, wrap=False, key=f"row-{edit.id}"):
            when = f"{edit.author} · {edit.made_at:%Y-%m-%d %H:%M:%S} UTC"
            show(
                "app.named_row",
                f"{t(edit.action)}: {edit.subject}",
                when,
                t("undone") if edit.undone else "",
            )
            if not edit.undone and st.button(t("Undo"), key=f"undo {edit.id}"):
                undo(*here(), edit.id)
                st.rerun()
