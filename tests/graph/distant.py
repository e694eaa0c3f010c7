"""A loopback proxy that makes a server seem far away."""

import asyncio
import threading
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit


@contextmanager
def distant(url, seconds):
    """The URL of a proxy to a loopback server, which adds `seconds` to each round trip."""
    server = urlsplit(url)
    loop = asyncio.new_event_loop()
    writers = []

    async def carry(reader, writer, delay):
        with suppress(OSError):
            while data := await reader.read(1 << 20):
                loop.call_later(delay, writer.write, data)
        loop.call_later(delay, writer.close)

    async def connect(from_client, to_client):
        from_server, to_server = await asyncio.open_connection(server.hostname, server.port)
        writers.extend([to_client, to_server])
        await asyncio.gather(carry(from_client, to_server, 0), carry(from_server, to_client, seconds))

    async def hang_up():
        listener.close()
        while asyncio.all_tasks() - {asyncio.current_task()}:
            for writer in writers:
                writer.close()
            await asyncio.sleep(seconds)

    listener = loop.run_until_complete(asyncio.start_server(connect, "127.0.0.1", 0))
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield f"{server.scheme}://127.0.0.1:{listener.sockets[0].getsockname()[1]}"
    finally:
        asyncio.run_coroutine_threadsafe(hang_up(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
