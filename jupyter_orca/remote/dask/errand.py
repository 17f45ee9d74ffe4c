"""In the link: see one job through, from Dask's queue until its files are back."""

import asyncio
import base64
import json
import tempfile
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.wording import listed
from jupyter_orca.remote.dask.cargo import Cargo, Hold
from jupyter_orca.remote.dask.messages import Ending, Job, Order, State
from jupyter_orca.remote.dask.narration import STREAMS, Narrator, plain
from jupyter_orca.remote.dask.scheduler import Lost, Scheduler, Seat, first_of

CHUNK = 4 << 20
# Nothing was paid for yet, but a job that kills its workers as it unpacks must end too.
FALSE_STARTS = 5
# A check says that it is queued only after this long, or each would flicker.
QUEUED_SECONDS = 2
DETAIL_LIMIT = 600
STOPPED = Ending(code=None, overdue=False, cause="It was stopped before it began.")
GIVEN_UP = Ending(code=None, overdue=False, cause="It was stopped, and its files were not fetched.")

# For each worker, how many bundles of a `base` and how many `bytes` it was sent.
Tally = defaultdict[str, Counter[str]]


def _line(**fields: object) -> bytes:
    return json.dumps(fields).encode() + b"\n"


class Errand:
    def __init__(
        self, job: Job, scheduler: Scheduler, hold: Hold, tally: Tally, out: asyncio.StreamWriter
    ) -> None:
        self.stopping = asyncio.Event()
        self._job = job
        self._scheduler = scheduler
        self._hold = hold
        self._tally = tally
        self._out = out
        self._shown: tuple[State, str] | None = None
        self._narrator = Narrator(job["preset"])
        self._started = False
        self._landing = False

    async def run(self) -> None:
        try:
            ending = await self._persist()
        except (OrcaError, OSError) as error:
            ending = Ending(code=None, overdue=False, cause=str(error))
        if not self._job["relayed"]:
            return self._send(_line(**ending))
        if (code := ending["code"]) != 0:
            self._show("working", ending["cause"] or self._narrator.cause(code or 1))
            self._print(ending["cause"] and f"{ending['cause']}\n")
        return self._send(b"\0%d" % (1 if code is None else code))

    async def _persist(self) -> Ending:
        losses, false_starts, retries = 0, 0, self._job["retries"]
        needs = ", ".join(f"{name}={amount:g}" for name, amount in self._job["resources"].items())
        waiting: tuple[State, str] = "queued", f"Waiting for a worker{needs and f' with {needs}'}."
        while seat := await self._queue(*waiting):
            self._started = False
            try:
                with tempfile.TemporaryDirectory(
                    dir=self._hold.folder, ignore_cleanup_errors=True
                ) as folder:
                    ending = await first_of(self._attempt(seat, Path(folder)), self._stop(seat))
                return ending[0] if ending else GIVEN_UP if self._started else STOPPED
            except Lost:
                losses, false_starts = losses + self._started, false_starts + (not self._started)
            finally:
                seat.leave()
            cause = f"Its worker {seat.worker} was lost, and its work there with it."
            if losses > retries or false_starts > FALSE_STARTS or self.stopping.is_set():
                advice = "Send it a prompt to try again." * (self._job["kind"] == "agent")
                bound = f"It has lost {losses + false_starts}, and is not started again by itself."
                return Ending(code=None, overdue=False, cause=f"{cause} {bound} {advice}".strip())
            if self._started:
                waiting = "lost", f"{cause} Waiting for another: retry {losses} of {retries}."
        return STOPPED

    async def _queue(self, state: State, text: str) -> Seat | None:
        job = self._job
        delay = QUEUED_SECONDS if state == "queued" and not job["relayed"] else 0

        def show() -> None:
            self._show(state, text)

        timer = asyncio.get_running_loop().call_later(delay, show)
        try:
            asking = self._scheduler.seat(job["kind"], job["resources"], self._show, show)
            seat = await first_of(asking, self.stopping.wait())
        finally:
            timer.cancel()
        if not delay:
            show()  # a loss is on record however brief the wait
        return seat[0] if seat else None

    async def _stop(self, seat: Seat) -> None:
        """Returns if there is nothing to wait for. A program's files are brought back."""
        await self.stopping.wait()
        fetches = self._started and self._job["relayed"] and not self._scheduler.trouble
        if fetches or self._landing:
            with suppress(Lost, OrcaError):  # the attempt finds that out itself
                await seat.tell(_line(stop=True))
            await asyncio.Event().wait()

    async def _attempt(self, seat: Seat, folder: Path) -> Ending:
        job, files = self._job, self._job["files"]
        self._narrator = Narrator(job["preset"])
        seat.resumed = lambda: self._show("working", self._doing(seat))
        await seat.tell(b"" if seat.has_code else self._scheduler.archive)
        cargo = await asyncio.to_thread(Cargo, self._hold, files, folder, job["stored"])
        order = Order(
            program=job["program"], files=files, listing=cargo.listing, common=cargo.common
        )
        for name, copy in job["copies"].items():
            # The tokens of a lost attempt count too.
            with open(copy, "ab" if name == "transcript" else "wb") as file:
                file.write(b"\n" * bool(file.tell()))
        await seat.tell(_line(order=order))
        result = await self._follow(seat, cargo)
        if "error" in result:
            raise OrcaError("unavailable", f"On the worker {seat.worker}: {result['error']}")
        offset, bundle = 0, folder / "result"
        while offset < result["size"]:
            data = await seat.call("get", name="result", offset=offset)
            if not data:
                raise Lost
            with bundle.open("ab") as file:
                offset += file.write(data)
        self._landing = True
        moves = {result["venv"]: files["venv"], result["root"]: files["sources"]}
        if aside := await asyncio.to_thread(cargo.land, result["changes"], bundle, moves):
            self._print(f"Edited here too, so your version was kept as {listed(aside)}.\n")
        if cargo.declined:
            self._print(f"Not brought back, since yours is here: {listed(cargo.declined)}.\n")
        return Ending(code=result["code"], overdue=result["overdue"], cause="")

    async def _follow(self, seat: Seat, cargo: Cargo) -> dict[str, Any]:
        """Serve the runner and pass on its output, until its last report."""
        offsets = dict.fromkeys([*STREAMS, *self._job["copies"]], 0)
        seen, result = 0, {}
        while True:
            news = await seat.call("poll", seen=seen, offsets=offsets)
            seen += len(news["reports"])
            for report in map(json.loads, news["reports"]):
                if "wants" in report:
                    await self._supply(seat, cargo, report["wants"])
                elif "ready" in report:
                    # Our word starts it, so we know of every run that may have been paid for.
                    self._started = True
                    await seat.tell(_line(begin=True))
                    self._print(f"Running on the Dask worker {seat.worker}.\n")
                else:
                    result = report
            for name, data in news["output"].items():
                offsets[name] += len(data)
                await self._pass_on(name, data)
            if self._started:
                self._show("working", self._doing(seat))
            if (result or news["ended"]) and all(len(d) < CHUNK for d in news["output"].values()):
                break
        for name in STREAMS:
            await self._pass_on(name, b"")
        self._show("working", self._narrator.latest)
        if not result:
            log = await seat.call("get", name="runner.log", offset=0)
            if not log:  # it was killed, or its worker is closing
                raise Lost
            return {"error": log.decode(errors="replace").strip().rpartition("\n")[2]}
        return result

    async def _supply(self, seat: Seat, cargo: Cargo, wanted: dict[str, list[str]]) -> None:
        if "trees" in wanted:
            bundle = await asyncio.to_thread(cargo.base, wanted["trees"])
        else:
            bundle = await asyncio.to_thread(cargo.blobs, wanted["blobs"])
        with bundle.open("rb") as file:
            while data := file.read(CHUNK):
                await seat.call("put", name="bundle", offset=file.tell() - len(data), data=data)
            self._tally[seat.worker].update(base=int("trees" in wanted), bytes=file.tell())
        await seat.tell(_line(arrived=True))

    async def _pass_on(self, name: str, data: bytes) -> None:
        if copy := self._job["copies"].get(name):
            with open(copy, "ab") as file:
                file.write(data)
        if name in STREAMS and self._job["relayed"]:
            self._print(self._narrator.feed(name, data))
            with suppress(ConnectionError):
                await self._out.drain()

    def _doing(self, seat: Seat) -> str:
        return self._narrator.latest or f"Running on {seat.worker}."

    def _show(self, state: State, text: str) -> None:
        if (state, text) == self._shown:
            return None
        self._shown = state, text
        if not self._job["relayed"]:
            return self._send(_line(state=state, text=text))
        if state != "working":
            self._print(f"{text}\n")
        # Only the relay's exit ends a turn, so to the terminal it is always at work.
        message = base64.b64encode(plain(text)[:DETAIL_LIMIT].encode()).decode()
        return self._send(f"\x1b]7501;state=working:kind={state}:msg={message}\x07".encode())

    def _print(self, text: str) -> None:
        if self._job["relayed"]:
            self._send(plain(text).encode())

    def _send(self, data: bytes) -> None:
        if not self._out.is_closing():
            self._out.write(data)
