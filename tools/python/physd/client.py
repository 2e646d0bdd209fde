"""JSON-RPC lines to a daemon over TCP or a Unix socket, or to a `physd stdio` of our own."""
from __future__ import annotations

import json
import os
import selectors
import socket
import subprocess
import tempfile
import time
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from typing import IO, Any

Json = dict[str, Any]

DEFAULT_ADDRESS = "127.0.0.1:7878"
READ_BYTES = 1 << 18
EXIT_SECONDS = 5  # for a spawned physd to end by itself; it drops a call within one


class Error(Exception):
    """Anything that goes wrong between this client and physd."""


class Disconnected(Error, ConnectionError):
    """physd could not be reached, or has gone."""


class Timeout(Error, TimeoutError):
    """Nothing came in time."""


class Refused(Error):
    """physd refused a call, which has changed nothing. `path` names the value at fault, if there is one."""

    def __init__(self, message: str, code: int, kind: str, path: str | None) -> None:
        super().__init__(message, code, kind, path)
        self.message = message
        self.code = code
        self.kind = kind
        self.path = path

    def __str__(self) -> str:
        return self.message


def _open_socket(address: str, timeout: float | None) -> socket.socket:
    if address.startswith("unix:"):
        with socket.socket(socket.AF_UNIX) as local:
            local.settimeout(timeout)
            local.connect(address.removeprefix("unix:"))
            return local.dup()
    host, _, port = address.rpartition(":")
    if not host or not port.isdecimal() or int(port) > 65535:
        raise ValueError(f"an address is HOST:PORT or unix:PATH, got {address!r}")
    remote = socket.create_connection((host.strip("[]"), int(port)), timeout)
    remote.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return remote


def _plain(value: Any) -> Any:
    """Paths, and arrays such as NumPy's, as JSON has them."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a {type(value).__name__} cannot be sent as JSON")


def _deadline(timeout: float | None) -> float | None:
    return None if timeout is None else time.monotonic() + timeout


def _check_deadline(deadline: float | None) -> None:
    if deadline is not None and time.monotonic() >= deadline:
        raise Timeout("physd did not answer in time")


class Client:
    """One connection, for one thread at a time. `timeout` is the seconds that a call may take."""

    def __init__(self, channel: socket.socket, timeout: float | None = None) -> None:
        channel.setblocking(False)
        self.timeout = timeout
        self._channel = channel
        self._unsent = bytearray()
        self._partial_line = bytearray()
        self._last_id = 0
        self._replies: deque[Json] = deque()
        self._frames: dict[str, deque[Json]] = {}
        self._process: subprocess.Popen[bytes] | None = None
        self._log: IO[bytes] | None = None

    @classmethod
    def connect(cls, address: str = DEFAULT_ADDRESS, *, token: str | None = None,
                timeout: float | None = None) -> Client:
        """Connects to the daemon at HOST:PORT, [::1]:PORT or unix:PATH."""
        try:
            client = cls(_open_socket(address, timeout), timeout)
        except OSError as error:
            raise Disconnected(f"cannot connect to {address}: {error.strerror or error}") from error
        if token is not None:
            client._greet("physd/authenticate", {"_meta": {"physd/token": token.strip()}})
        return client

    @classmethod
    def spawn(cls, *options: str | os.PathLike[str], program: str | os.PathLike[str] = "physd",
              timeout: float | None = None) -> Client:
        """Starts `physd stdio OPTIONS`, which ends with this client."""
        ours, theirs = socket.socketpair()
        client = cls(ours, timeout)
        client._log = tempfile.TemporaryFile()
        try:
            with theirs:
                client._process = subprocess.Popen([program, "stdio", *options], stdin=theirs.fileno(),
                                                   stdout=theirs.fileno(), stderr=client._log)
        except OSError as error:
            client.close()
            raise Disconnected(f"cannot run {os.fspath(program)}: {error.strerror}") from error
        client._greet("ping", {})
        return client

    def call(self, tool: str, arguments: Mapping[str, Any] | None = None, /, **more: Any) -> Json:
        """Returns the tool's result. A call that times out or is interrupted is cancelled."""
        call_id = self._last_id = self._last_id + 1
        self._queue({"id": call_id, "method": tool, "params": {**(arguments or {}), **more}})
        self._send()
        try:
            reply = self._await_reply(call_id)
        except (Timeout, KeyboardInterrupt):
            self._queue({"method": "notifications/cancelled", "params": {"requestId": call_id}})
            self._send()
            raise
        if "error" in reply:
            error = reply["error"]
            data = error.get("data", {})
            raise Refused(error["message"], error["code"], data.get("kind", "invalid"), data.get("path"))
        result: Json = reply["result"]
        return result

    def stream(self, topics: Sequence[str], **options: Any) -> Stream:
        """Opens a stream; `options` are the other arguments of stream_open."""
        name = self.call("stream_open", options, topics=topics)["stream"]
        return Stream(self, name, self._frames.setdefault(name, deque()))

    def close(self) -> None:
        self._channel.close()
        self._end_process()

    def kill(self) -> None:
        """Ends a spawned physd at once. Another thread may do this, to break off a call."""
        if process := self._process:
            process.kill()

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _greet(self, method: str, params: Json) -> None:
        try:
            self.call(method, params)
        except BaseException:
            self.close()
            raise

    def _queue(self, message: Json) -> None:
        line = json.dumps({"jsonrpc": "2.0", **message}, allow_nan=False, separators=(",", ":"),
                          default=_plain)
        self._unsent += line.encode() + b"\n"

    def _await_reply(self, call_id: int) -> Json:
        deadline = _deadline(self.timeout)
        while True:
            while not self._replies:
                _check_deadline(deadline)
                self._exchange(deadline)
            reply = self._replies.popleft()
            # A request that could not be read is answered with no id. Older ids are of cancelled calls.
            if reply.get("id") in (call_id, None):
                return reply

    # Reads while it writes, since physd stops reading from a client that leaves its frames unread.
    def _exchange(self, deadline: float | None) -> None:
        if self._channel.fileno() < 0:
            raise Disconnected("the client is closed")
        self._send()
        with selectors.PollSelector() as selector:
            writing = selectors.EVENT_WRITE if self._unsent else 0
            selector.register(self._channel, selectors.EVENT_READ | writing)
            selector.select(None if deadline is None else deadline - time.monotonic())
        self._receive()

    def _send(self) -> None:
        try:
            if self._unsent:
                del self._unsent[:self._channel.send(self._unsent)]
        except BlockingIOError:
            pass
        except OSError:
            self._unsent.clear()  # Reading tells why physd has gone.

    def _receive(self) -> None:
        try:
            data = self._channel.recv(READ_BYTES)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        if not data:
            self._channel.close()
            raise Disconnected(self._end_process() or "physd closed the connection")
        *ends, rest = data.split(b"\n")
        for end in ends:
            line, self._partial_line = self._partial_line + end, bytearray()
            self._deliver(line)
        self._partial_line += rest

    def _deliver(self, line: bytearray) -> None:
        try:
            message = json.loads(line)
        except ValueError:
            message = None
        if not isinstance(message, dict):
            self.close()
            raise Disconnected(f"the other end is not physd: it sent {bytes(line[:60])!r}")
        if "method" not in message:
            self._replies.append(message)
        elif message["method"] == "stream":
            self._frames.setdefault(message["params"]["stream"], deque()).append(message["params"])

    # Returns the last words of a spawned physd.
    def _end_process(self) -> str:
        process, log, self._process, self._log = self._process, self._log, None, None
        if log is None:
            return ""
        with log:
            if process is None:
                return ""
            try:
                process.wait(EXIT_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()
            log.seek(0)
            return log.read().decode(errors="replace").strip() or f"physd ended with status {process.wait()}"


class Stream:
    """The frames of one stream. Those that arrive during other calls are kept until they are read."""

    def __init__(self, client: Client, name: str, frames: deque[Json]) -> None:
        self.name = name
        self.closed: str | None = None  # why it ended
        self._client = client
        self._frames = frames

    def read(self, timeout: float | None = None) -> Json | None:
        """Waits for the next frame, and returns None once the stream has ended."""
        deadline = _deadline(timeout)
        while not self._frames and self.closed is None:
            self._client._exchange(deadline)
            if not self._frames:
                _check_deadline(deadline)
        return self._take()

    def pending(self) -> list[Json]:
        """The frames that have already been received, such as all those of a finished sim_step."""
        return list(iter(self._take, None))

    def close(self) -> None:
        try:
            if self.closed is None:
                self._client.call("stream_close", stream=self.name)
        except Refused as refusal:
            if refusal.kind != "not_found":  # It has ended meanwhile.
                raise
        except Disconnected:
            pass
        self._end("closed by this client")

    def __iter__(self) -> Iterator[Json]:
        return iter(lambda: self.read(self._client.timeout), None)

    def __enter__(self) -> Stream:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _take(self) -> Json | None:
        frame = self._frames.popleft() if self._frames else None
        if frame is None or "closed" not in frame:
            return frame
        self._end(frame["closed"])
        return None

    def _end(self, reason: str) -> None:
        if self.closed is None:
            self.closed = reason
            self._client._frames.pop(self.name, None)
