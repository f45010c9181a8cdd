"""The line between the browser and the server: a TCP relay that a test can break."""

import asyncio
from contextlib import suppress


class Network:
    def __init__(self, server_port):
        self._server_port, self._connections = server_port, set()
        self.is_up = True
        self.loses_answer_to = None
        """The next request that begins so reaches the server, and then the line goes down."""
        self.bytes_down = 0
        """All that the browser has been sent, with headers, but for fonts."""

    async def __aenter__(self):
        self._relay = await asyncio.start_server(self._connect, "127.0.0.1")
        self.url = f"http://127.0.0.1:{self._relay.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_):
        self.go_down()
        self._relay.close()

    def go_down(self):
        self.is_up = False
        for writer in self._connections:
            writer.transport.abort()

    def come_back(self):
        self.is_up = True

    async def _connect(self, from_browser, to_browser):
        writers = {to_browser}
        with suppress(OSError):
            if self.is_up:
                from_server, to_server = await asyncio.open_connection(
                    "127.0.0.1", self._server_port
                )
                writers.add(to_server)
                self._connections |= writers
                await self._carry(from_browser, to_server, from_server, to_browser)
        self._connections -= writers
        for writer in writers:
            writer.close()

    async def _carry(self, from_browser, to_server, from_server, to_browser):
        request = b""

        async def upwards():
            nonlocal request
            with suppress(OSError):
                while data := await from_browser.read(2**16):
                    if data.startswith((b"GET /", b"POST /", b"PUT /", b"DELETE /")):
                        request = data
                        if self.loses_answer_to and data.startswith(self.loses_answer_to):
                            self._cut_all_but(to_browser, to_server)
                    to_server.write(data)
            to_server.close()

        sending = asyncio.create_task(upwards())
        try:
            while (data := await from_server.read(2**16)) and self.is_up:
                self.bytes_down += 0 if request.startswith(b"GET /fonts/") else len(data)
                to_browser.write(data)
        finally:
            sending.cancel()

    def _cut_all_but(self, *spared):
        self.loses_answer_to = None
        self._connections -= set(spared)
        self.go_down()
