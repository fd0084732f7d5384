"""A bare HTTP client. It shares the machine with the server, and httpx would cost more than the server does."""

import asyncio
from dataclasses import dataclass
from urllib.parse import urlsplit

PATIENCE_SECONDS = 120


@dataclass(frozen=True)
class Reply:
    status: int
    headers: dict[str, str]
    body: bytes


class Connection:
    """Kept open between requests, as a browser's is. Raises OSError if the server goes away."""

    def __init__(self, url: str) -> None:
        self.address = urlsplit(url)
        self.streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def request(self, method: str, path: str, body: bytes = b"", *headers: str) -> Reply:
        lines = [f"{method} {path} HTTP/1.1", f"Host: {self.address.netloc}", f"Content-Length: {len(body)}", *headers]
        head = "\r\n".join(lines) + "\r\n\r\n"
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                return await self._exchange(head.encode() + body)
        except (OSError, EOFError) as error:
            self.close()
            raise ConnectionError(f"No reply to {method}") from error

    def close(self) -> None:
        if self.streams:
            _, writer = self.streams
            writer.close()
        self.streams = None

    async def _exchange(self, message: bytes) -> Reply:
        reader, writer = await self._open_streams()
        writer.write(message)
        reply = await _read_reply(reader)
        if reply.headers.get("connection") == "close":
            self.close()
        return reply

    async def _open_streams(self) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        """Those of the last request, unless the server has closed them."""
        if self.streams:
            reader, _ = self.streams
            if not reader.at_eof():
                return self.streams
            self.close()
        self.streams = await asyncio.open_connection(self.address.hostname, self.address.port)
        return self.streams


async def _read_reply(reader: asyncio.StreamReader) -> Reply:
    head = await reader.readuntil(b"\r\n\r\n")
    status_line, *header_lines = head.decode().splitlines()
    headers = {}
    for line in header_lines:
        name, _, value = line.partition(": ")
        headers[name.lower()] = value
    if headers.get("transfer-encoding") == "chunked":
        body = await _read_chunks(reader)
    else:
        body = await reader.readexactly(int(headers.get("content-length", 0)))
    return Reply(int(status_line.split()[1]), headers, body)


async def _read_chunks(reader: asyncio.StreamReader) -> bytes:
    """A chunk is its size in hexadecimal on one line, and its bytes on the next. An empty one ends the body."""
    body = b""
    while True:
        size = int(await reader.readuntil(b"\r\n"), 16)
        chunk_and_line_end = await reader.readexactly(size + 2)
        if size == 0:
            return body
        body += chunk_and_line_end[:size]
