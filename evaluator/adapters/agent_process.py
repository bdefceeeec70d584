"""One child process that runs the user's agent behind the shim."""

import asyncio
import itertools
import os
import signal
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from evaluator import jsontext
from evaluator.adapters.own_agent import AgentFailed, Returned
from evaluator.reply import MAX_REPLY_BYTES

_SHIM = Path(__file__).resolve().with_name("shim.py")
_LOAD_TIMEOUT_S = 120
_PING_TIMEOUT_S = 0.5
_POLL_S = 0.1


@dataclass(frozen=True)
class Launch:
    interpreter: str
    call: str
    folder: Path
    log: Callable[[str], None]


class Suspect(AgentFailed):
    """The process died or stopped answering while it held several calls. Any may be at fault."""


class AgentProcess:
    def __init__(self, process: asyncio.subprocess.Process, log: Callable[[str], None]) -> None:
        self.takes_calls = True
        self._process = process
        self._ids = itertools.count()
        self._answers: dict[int, asyncio.Future[dict[str, Any]]] = {}
        self._held = 0
        self._abandoned = 0
        self._last_lines: deque[str] = deque(maxlen=5)
        self._loaded = self._expect()[1]
        self._logging = asyncio.create_task(self._read_log(log))
        self._reading = asyncio.create_task(self._read_answers())
        self.ended = asyncio.create_task(self._watch())

    @classmethod
    async def start(cls, launch: Launch) -> Self:
        pipe = asyncio.subprocess.PIPE
        arguments = ["-u", str(_SHIM), launch.call, str(MAX_REPLY_BYTES)]
        try:
            # In a session of its own: Ctrl+C does not reach it, and its children die with it.
            child = await asyncio.create_subprocess_exec(
                launch.interpreter, *arguments, cwd=launch.folder, stdin=pipe, stdout=pipe,
                stderr=pipe, limit=2 * MAX_REPLY_BYTES, start_new_session=True,
            )  # fmt: skip
        except OSError as error:
            raise AgentFailed(f"{launch.interpreter} cannot be started: {error}") from None
        process = cls(child, launch.log)
        try:
            await asyncio.wait([process._loaded], timeout=_LOAD_TIMEOUT_S)
            if not process._loaded.done():
                raise AgentFailed(f"Importing it took over {_LOAD_TIMEOUT_S} seconds")
            _reply_in(process._loaded.result())
        except BaseException:
            await process.close()
            raise
        return process

    async def call(self, request: dict[str, Any], timeout_s: float) -> Returned:
        self._held += 1
        try:
            answer = self._send(request=request)
            await asyncio.wait([answer], timeout=timeout_s)
            if not answer.done():
                await self._give_up(answer, timeout_s)
            # Timed in the child, since this process may be busy when the answer comes.
            return Returned(_reply_in(answer.result()), 1000 * answer.result()["seconds"])
        finally:
            self._held -= 1
            if not self.takes_calls and not self._held:
                self._kill()

    async def close(self) -> None:
        self._kill()
        await self.ended

    async def _give_up(self, answer: asyncio.Future[dict[str, Any]], timeout_s: float) -> None:
        """Raise for a call that is late: its own fault, unless another is blocking the process."""
        self.takes_calls = False
        late = f"The agent gave no reply within {timeout_s:g} seconds."
        is_shared = self._held + self._abandoned > 1
        self._abandoned += 1
        if is_shared:
            answered, _ = await asyncio.wait([self._send()], timeout=_PING_TIMEOUT_S)
            if not answered:
                self._kill()
            if not answered or answer.done():
                raise Suspect(late)
        raise AgentFailed(late)

    def _expect(self) -> tuple[int, asyncio.Future[dict[str, Any]]]:
        number = next(self._ids)
        self._answers[number] = asyncio.get_running_loop().create_future()
        return number, self._answers[number]

    def _send(self, **message: Any) -> asyncio.Future[dict[str, Any]]:
        number, answer = self._expect()
        assert self._process.stdin
        if not self._process.stdin.is_closing():
            self._process.stdin.write(jsontext.dumps({"id": number, **message}) + b"\n")
        return answer

    def _kill(self) -> None:
        self.takes_calls = False
        if not self.ended.done():
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)

    async def _read_answers(self) -> None:
        assert self._process.stdout
        while (line := await self._process.stdout.readline()).endswith(b"\n"):
            answer = jsontext.loads(line.decode())
            self._answers.pop(answer["id"]).set_result(answer)

    async def _read_log(self, log: Callable[[str], None]) -> None:
        assert self._process.stderr
        while not self._process.stderr.at_eof():
            with suppress(ValueError):  # A line past the reader's limit is dropped.
                line = (await self._process.stderr.readline()).decode(errors="replace")
                self._last_lines.append(jsontext.storable(line))
                log(line)

    async def _watch(self) -> None:
        # The pipe stays open past the process's death if a child that it forked still holds it.
        while not self._reading.done() and self._process.returncode is None:
            await asyncio.wait([self._reading], timeout=_POLL_S)
        self.takes_calls = False
        exited = asyncio.create_task(self._process.wait())
        await asyncio.wait([exited], timeout=_POLL_S)
        self._kill()
        await asyncio.wait([exited, self._reading, self._logging], timeout=1)
        for task in (exited, self._reading, self._logging):
            task.cancel()
        said = f"The agent's process ended with status {self._process.returncode}."
        lost = {"error": f"{said}\n{''.join(self._last_lines)}".strip()}
        for answer in self._answers.values():
            answer.set_result(lost | {"suspect": self._held + self._abandoned > 1})


def _reply_in(answer: dict[str, Any]) -> Any:
    if "error" in answer:
        raise (Suspect if answer.get("suspect") else AgentFailed)(answer["error"])
    return answer["reply"]
