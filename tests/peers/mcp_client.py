"""Lists and calls the server's tool with the official MCP client."""

import asyncio

import mcp_types
from mcp import Client, StdioServerParameters

from worker import Json, serve


async def session(job: Json) -> Json:
    async def list_roots(context: object) -> mcp_types.ListRootsResult:
        return mcp_types.ListRootsResult(roots=[mcp_types.Root(uri=uri) for uri in job["roots"]])

    server = StdioServerParameters(command=job["command"], args=["mcp"], cwd=job["directory"])
    async with Client(
        server,
        mode=job["mode"],
        list_roots_callback=list_roots if job["roots"] else None,
        read_timeout_seconds=120,
    ) as client:
        [tool] = (await client.list_tools()).tools
        results = await asyncio.gather(*(client.call_tool(tool.name, it) for it in job["calls"]))
        return {
            "version": client.protocol_version,
            "tool": tool.name,
            "results": [result.model_dump(mode="json", by_alias=True) for result in results],
        }


serve(lambda job: asyncio.run(session(job)))
