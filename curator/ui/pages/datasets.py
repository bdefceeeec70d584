"""Datasets: a draft's cases, and its published versions."""

import streamlit as st

from curator.datasets.drafts import (
    DatasetSummary,
    DraftCase,
    approve_case,
    list_datasets,
    list_draft,
    remove_case,
)
from curator.datasets.versions import list_versions, list_withdrawn, publish
from curator.review.drafting import vary_case
from curator.review.model import missing_key
from curator.review.proving import prove_draft, proven_among
from curator.review.taxonomy import list_tags
from curator.ui import erasing
from curator.ui.downloads import dataset_url
from curator.ui.pages import inbox, review
from curator.ui.session import here
from curator.ui.widgets import (
    PAGE_SIZE,
    dialog,
    finish,
    notice,
    page,
    page_offset,
    refusals_shown,
    show,
)
from evaluator.language import t

_UNPROVEN_SHOWN = 10


def draw() -> None:
    datasets = {dataset.name: dataset for dataset in list_datasets(*here())}
    asked = st.query_params.get("dataset")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(t("Datasets"), anchor=False)
        if datasets:
            name = st.selectbox(
                t("Dataset"),
                datasets,
                index=list(datasets).index(asked) if asked in datasets else 0,
                label_visibility="collapsed",
                width=280,
            )
    if not datasets:
        notice("info", t("There are no datasets yet. Saving a case at the review desk starts one."))
        st.page_link(page(inbox.draw), label=t("Go to the inbox"), icon=":material/arrow_forward:")
        return
    draft, versions = st.columns([7, 3], gap="large")
    with draft:
        _draft(datasets[name])
    with versions:
        _versions(name)


def _draft(dataset: DatasetSummary) -> None:
    if waiting := list_draft(*here(), dataset.name, approved=False, limit=PAGE_SIZE):
        st.subheader(t("Variants waiting for approval"), anchor=False)
        _rows(dataset.name, waiting)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(t("Cases in the draft: {n}", n=dataset.draft_cases), anchor=False)
        wants_proof = st.button(t("Prove all"), disabled=not dataset.draft_cases)
    if wants_proof:
        with refusals_shown():
            _prove(dataset.name)
    if not dataset.draft_cases:
        notice("info", t("The draft is empty. Make cases from the inbox."))
    rows = st.container()
    offset = page_offset(dataset.draft_cases, f"page {dataset.name}")
    with rows:
        _rows(dataset.name, list_draft(*here(), dataset.name, limit=PAGE_SIZE, offset=offset))


def _rows(dataset: str, drafts: list[DraftCase]) -> None:
    proven = proven_among(*here(), [draft.case for draft in drafts])
    for draft in drafts:
        case_id = draft.case.id
        with st.container(horizontal=True, wrap=False, gap="xsmall", key=f"row-{case_id}"):
            show("app.case_row", draft.case, draft.question, case_id in proven)
            if not draft.approved and st.button(
                t("Approve"), key=f"approve {case_id}", type="primary"
            ):
                approve_case(*here(), dataset, case_id)
                st.rerun()
            if st.button(t("Edit"), key=f"edit {case_id}"):
                st.switch_page(
                    page(review.draw), query_params={"dataset": dataset, "case": case_id}
                )
            if draft.approved and st.button(t("Vary"), key=f"vary {case_id}"):
                dialog(t("Draft variants"), _vary, dataset, case_id)
            if st.button(t("Remove"), key=f"remove {case_id}"):
                remove_case(*here(), dataset, case_id)
                finish(t("Done. Settings has the history, where this can be undone."))


def _prove(dataset: str) -> None:
    with st.spinner(t("Judging…")):
        proofs = prove_draft(*here(), dataset)
    unproven = [
        f"{case}: {proof.explanation}" for case, proof in proofs.items() if proof.status != "proven"
    ]
    summary = t("{n} of {m} cases are proven.", n=len(proofs) - len(unproven), m=len(proofs))
    finish(summary, *unproven[:_UNPROVEN_SHOWN], tone="info" if unproven else "success")


def _vary(dataset: str, case_id: str) -> None:
    if variable := missing_key():
        notice("info", t("This needs a model. Set {key}, and restart the app.", key=variable))
        return
    traps = [tag.name for tag in list_tags(*here()) if tag.kind == "distractor" and not tag.retired]
    distractor = st.selectbox(t("The trap to set"), traps)
    st.caption(t("Variants are marked synthetic, and are published only once you approve them."))
    if st.button(t("Draft variants"), type="primary", disabled=not traps):
        with st.spinner(t("Drafting…")):
            added = vary_case(*here(), dataset, case_id, distractor)
        finish(t("Variants drafted: {n}", n=len(added)))


def _versions(dataset: str) -> None:
    st.html(erasing.STYLE)
    st.subheader(t("Versions"), anchor=False)
    with st.form("publish", clear_on_submit=True), refusals_shown():
        note = st.text_input(t("What changed"))
        if st.form_submit_button(t("Publish"), type="primary", width="stretch"):
            version, is_new = publish(*here(), dataset, note)
            published = t("Published {version}. It is now on the Runs page.", version=version.label)
            finish(
                published
                if is_new
                else t("Nothing has changed since {version}.", version=version.label)
            )
    versions = {version.number: version for version in list_versions(*here(), dataset)}
    withdrawn = {version.number: version for version in list_withdrawn(*here(), dataset)}
    for number in sorted(versions.keys() | withdrawn.keys(), reverse=True):
        with st.container(gap=None, key=f"version-{number}"):
            if number in withdrawn:
                show("importing.withdrawn_row", withdrawn[number])
                continue
            version = versions[number]
            show("app.version_row", version, dataset_url(version.label))
            if st.button(t("Withdraw"), key=f"withdraw {number}", type="tertiary"):
                dialog(t("Withdraw for good?"), erasing.confirm_withdrawal, version.label)
    if not versions:
        st.caption(t("Publish the draft to get a version that can be run and downloaded."))
