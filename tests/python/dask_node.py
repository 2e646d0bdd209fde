"""A Dask scheduler, or with its address a worker, on loopback and with no web server. Prints its address."""
import asyncio
import logging
import sys

from distributed import Scheduler, Worker
from distributed.node import ServerNode


async def main():
    # Dask opens this port even with its dashboard off.
    ServerNode.start_http_server = lambda *_, **__: None
    logging.getLogger("distributed").setLevel(logging.ERROR)
    if len(sys.argv) > 1:
        node = Worker(sys.argv[1], host="127.0.0.1", nthreads=1, dashboard=False, local_directory=".")
    else:
        node = Scheduler(host="127.0.0.1", port=0, dashboard=False)
    async with node:
        print(node.address, flush=True)
        await node.finished()


asyncio.run(main())
