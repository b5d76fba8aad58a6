"""Calls tools through the official MCP client, and prints the listing and the replies as JSON.

usage: mcp_client.py PROGRAM STEPS, where each step is [tool, arguments], or ["write", {path: text}].
"""

import asyncio
import json
import os
import sys
from pathlib import Path

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client


async def main(program: str, steps: list[tuple[str, dict[str, str]]]) -> None:
    server = StdioServerParameters(command=program, args=["mcp"], env=dict(os.environ))
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        listing = (await session.list_tools()).model_dump(mode="json", exclude_none=True)
        replies = []
        for name, arguments in steps:
            if name == "write":
                for path, text in arguments.items():
                    Path(path).write_text(text, encoding="utf-8")
            else:
                reply = await session.call_tool(name, arguments)
                replies.append(("error: " if reply.isError else "") + reply.content[0].text)
    print(json.dumps({"listing": listing, "replies": replies}))


asyncio.run(main(sys.argv[1], json.loads(sys.argv[2])))
