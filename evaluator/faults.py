"""What is wrong with a user's input: the place, the problem and the next step."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass(frozen=True)
class Fault:
    place: str
    problem: str
    next_step: str = ""

    @property
    def reason(self) -> str:
        return f"{self.problem.rstrip('.')}. {self.next_step}".strip()

    def __str__(self) -> str:
        return f"{self.place}: {self.reason}"


class InputError(Exception):
    """Nothing could be done, for reasons that the user can mend."""

    def __init__(self, *faults: Fault) -> None:
        super().__init__("\n".join(map(str, faults)))
        self.faults = faults


def refusal(place: object, problem: str, next_step: str) -> InputError:
    return InputError(Fault(str(place), problem, next_step))


class Faults:
    """Gathers the faults of several steps, so that the user sees them all in one pass."""

    def __init__(self) -> None:
        self._found: list[Fault] = []

    def add(self, place: object, problem: str, next_step: str) -> None:
        self._found.append(Fault(str(place), problem, next_step))

    @contextmanager
    def gather(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self._found += error.faults

    def raise_if_any(self) -> None:
        if self._found:
            raise InputError(*dict.fromkeys(self._found))


def suggest(word: str, choices: Iterable[str]) -> str:
    """The next step for a mistyped name: the nearest choice, or else all of them."""
    from rapidfuzz import fuzz, process

    names = sorted(set(choices))
    if nearest := process.extractOne(
        word, names, scorer=fuzz.ratio, processor=str.casefold, score_cutoff=60
    ):
        return f"Did you mean '{nearest[0]}'?"
    return f"Use one of: {', '.join(names)}." if names else "There are none yet."
