"""Which of a dataset's cases a run takes."""

from collections.abc import Callable, Sequence

from evaluator.dataset import Case, Dataset
from evaluator.faults import Faults, suggest
from evaluator.protocols import Scorer
from evaluator.reply import EXPECTED_REPLY
from evaluator.run_folder import Run, Selection, open_run
from evaluator.wording import count


def select_cases(
    dataset: Dataset,
    source: object,
    selection: Selection,
    scorers: Sequence[Scorer],
    stored: Run | None,
) -> tuple[list[Case], dict[str, int]]:
    """The cases to run, and how many were left out for each reason."""
    faults, cases, left_out = Faults(), dataset.cases, {}

    def keep(reason: str, wanted: Callable[[Case], object]) -> None:
        nonlocal cases
        kept = [case for case in cases if wanted(case)]
        if len(kept) < len(cases):
            left_out[reason] = len(cases) - len(kept)
        cases = kept

    def is_scored(case: Case) -> bool:
        return any(scorer.applies(case, EXPECTED_REPLY) for scorer in scorers)

    known_tags = {tag for case in cases for tag in case.tags}
    for tag in sorted(set(selection.tags) - known_tags):
        faults.add("--tag", f"no case is tagged '{tag}'", suggest(tag, known_tags))
    if selection.split:
        keep(f"outside the {selection.split} split", lambda case: case.split == selection.split)
    if selection.tags:
        keep("without the tag", lambda case: set(case.tags) & set(selection.tags))
    if selection.failed_in:
        failed = {r.case for r in open_run(selection.failed_in).results if r.passed is False}
        keep("that did not fail last time", lambda case: case.id in failed)
    if stored:
        answered = {result.case for result in stored.results}
        asked = {c.id: (c.input, c.context) for c in stored.dataset.cases if c.id in answered}
        keep("with no stored reply", lambda case: asked.get(case.id) == (case.input, case.context))
    if selection.checks_only:
        keep("with no code checks", is_scored)
    if selection.limit:
        first = {case.id for case in cases[: selection.limit]}
        keep("past the limit", lambda case: case.id in first)

    for case in cases:
        if not is_scored(case):
            advice = "Give it an assertion or a check, and the dataset a judge that applies."
            faults.add(f"{source}: case '{case.id}'", "has nothing to score", advice)
    if not cases:
        problem = f"no case is left to score (left out: {describe_left_out(left_out)})"
        faults.add(source, problem, "Widen the selection, or add checks to run without judges.")
    faults.raise_if_any()
    return cases, left_out


def describe_left_out(left_out: dict[str, int]) -> str:
    return ", ".join(f"{count(number, 'case')} {reason}" for reason, number in left_out.items())
