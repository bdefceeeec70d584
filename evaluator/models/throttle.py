"""Finds out how many calls at once a model will take, and pauses them all when it says to wait."""

import asyncio
import time
from collections import deque

_FIRST_WINDOW = 8
_HOLD_IN_PAUSES = 10  # Each probe that fails costs a pause, so probes must be rare beside it.
_SETBACKS_TO_FIND_A_CAP = 2


class Throttle:
    """A window that doubles every round until the first 429, and then keeps to what was accepted.

    A call's `load` is the number of calls in flight when it was let in, itself included. A setback
    is a pause, with all the 429s that come during it.
    """

    def __init__(self, ceiling: int) -> None:
        self._ceiling = ceiling
        self._window = float(min(_FIRST_WINDOW, ceiling))
        self._load = 0
        self._setbacks = 0
        self._accepted = 0
        self._refused_load = 0
        self._hold_until = 0.0
        self._pauses = 0
        self._waiting: deque[asyncio.Future[int]] = deque()

    async def admit(self) -> int:
        if not self._waiting and self._has_room():
            self._load += 1
            return self._load
        admission = asyncio.get_running_loop().create_future()
        self._waiting.append(admission)
        load: int = await admission
        return load

    def release(self) -> None:
        self._load -= 1
        self._admit_waiting()

    def succeeded(self, load: int) -> None:
        if not self._setbacks:
            window = self._window + 1
        elif time.monotonic() > self._hold_until:
            window = self._window + 1 / self._window
        elif self._setbacks > _SETBACKS_TO_FIND_A_CAP:
            # Success above a load that was refused shows that the load was not the reason.
            window = max(self._window, load + (load > self._refused_load))
        else:
            return
        self._window = min(window, self._ceiling)

    def rate_limited(self, load: int, wait: float) -> None:
        if not self._pauses:
            self._setbacks = self._setbacks + 1 if time.monotonic() < self._hold_until else 1
            self._accepted, self._refused_load = self._load, load
        # Calls overtake each other, so how many were refused says more than which ones.
        self._accepted -= 1
        self._refused_load = min(load, self._refused_load)
        self._window = max(1, min(self._window, self._accepted))
        self._hold_until = time.monotonic() + _HOLD_IN_PAUSES * wait
        self._pauses += 1
        asyncio.get_running_loop().call_later(wait, self._end_pause)

    def _end_pause(self) -> None:
        self._pauses -= 1
        self._admit_waiting()

    def _has_room(self) -> bool:
        return not self._pauses and self._load + 1 <= self._window

    def _admit_waiting(self) -> None:
        while self._waiting and self._has_room():
            if not (admission := self._waiting.popleft()).cancelled():
                self._load += 1
                admission.set_result(self._load)
