"""`/health`, and `/op/NAME`, through which connected devices reach the store."""

import asyncio
import time
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import orjson
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse

from soulgraph.core import progress
from soulgraph.core.errors import SoulgraphError
from soulgraph.protocol import ops
from soulgraph.protocol.calls import Call

HEALTH_SECONDS = 5
HEALTH_KEPT_SECONDS = 1  # anyone may ask, so the database is asked no more often than this
HEARTBEAT_SECONDS = 5  # long work keeps its connection alive through proxies


class Health:
    """The `/health` route. Requests that arrive together share one ping of the database."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self._probe: asyncio.Future[bool] | None = None
        self._asked = 0.0

    def _answers(self) -> bool:
        try:
            self._call(ops.ping)
        except SoulgraphError:
            return False
        return True

    async def answer(self, request: Request) -> Response:
        if not self._probe or (self._probe.done() and time.monotonic() - self._asked > HEALTH_KEPT_SECONDS):
            self._probe, self._asked = asyncio.ensure_future(asyncio.to_thread(self._answers)), time.monotonic()
        done, _ = await asyncio.wait([self._probe], timeout=HEALTH_SECONDS)
        healthy = any(probe.result() for probe in done)
        status = {"status": "healthy" if healthy else "unhealthy", "service": "soulgraph"}
        return JSONResponse(status, 200 if healthy else 503)


class DeviceOps:
    """The `/op/NAME` route.

    The body is the op's arguments. The answer is lines of JSON, as on the daemon's socket (see `daemon.client`).
    """

    def __init__(self, call: Call) -> None:
        self._call = call
        self._threads = ThreadPoolExecutor(64, "op")  # they only wait; enough that long imports never queue a prompt

    async def answer(self, request: Request) -> Response:
        try:
            args = orjson.loads(await request.body() or b"{}")
        except orjson.JSONDecodeError:
            args = None
        if not isinstance(args, dict):
            return JSONResponse({"error": "Send the op's arguments as one JSON object."}, 400)
        frames = self._frames(request.path_params["name"], args)
        return StreamingResponse(frames, media_type="application/x-ndjson", headers={"x-accel-buffering": "no"})

    async def _frames(self, op: str, args: dict[str, Any]) -> AsyncIterator[bytes]:
        loop = asyncio.get_running_loop()
        frames: asyncio.Queue[dict[str, Any]] = asyncio.Queue()

        def send(**frame: Any) -> None:
            loop.call_soon_threadsafe(frames.put_nowait, frame)

        def work() -> None:
            try:
                with progress.listening(lambda *state: send(progress=state)):
                    send(result=self._call(ops.for_device, name=op, args=args))
            except SoulgraphError as error:
                send(error=str(error), type=type(error).__name__)
            except Exception as error:
                send(error=f"The server failed ({type(error).__name__}). Try again.", type="Unavailable")

        self._threads.submit(work)
        frame: dict[str, Any] = {}
        while "result" not in frame and "error" not in frame:
            try:
                frame = await asyncio.wait_for(frames.get(), HEARTBEAT_SECONDS)
            except TimeoutError:
                frame = {}  # a heartbeat
            yield orjson.dumps(frame) + b"\n"
