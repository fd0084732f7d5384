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
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                return await self._exchange("\r\n".join([*lines, "", ""]).encode() + body)
        except (OSError, EOFError) as error:
            self.close()
            raise ConnectionError(f"No reply to {method}") from error

    async def _exchange(self, message: bytes) -> Reply:
        if not self.streams or self.streams[0].at_eof():
            self.close()
            self.streams = await asyncio.open_connection(self.address.hostname, self.address.port)
        reader, writer = self.streams
        writer.write(message)
        status, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().splitlines()
        headers = {name.lower(): value for name, _, value in (line.partition(": ") for line in lines)}
        if headers.get("transfer-encoding") == "chunked":
            body = b""
            while chunk := (await reader.readexactly(int(await reader.readuntil(b"\r\n"), 16) + 2))[:-2]:
                body += chunk
        else:
            body = await reader.readexactly(int(headers.get("content-length", 0)))
        if headers.get("connection") == "close":
            self.close()
        return Reply(int(status.split()[1]), headers, body)

    def close(self) -> None:
        if self.streams:
            self.streams[1].close()
        self.streams = None
