"""Signs in to the helpdesk at the given address with the Python SDK, and prints what a search finds."""

import asyncio
import sys

import httpx2
from mcp import Client
from mcp.client.oauth import BrowserAuth
from mcp.client.streamable_http import streamable_http_client


async def show(url):
    print(url, flush=True)


async def main(url):
    async with httpx2.AsyncClient(auth=BrowserAuth("Python", open_url=show)) as http:
        async with Client(streamable_http_client(url, http_client=http)) as client:
            result = await client.call_tool("search_tickets", {})
            print("found", len(result.structured_content["data"]["tickets"]))


asyncio.run(main(sys.argv[1]))
