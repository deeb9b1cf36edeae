"""A real MCP server on stdio, made with the official SDK. It notes its starts and bookings in a file."""

import os
import sys
import time
from pathlib import Path

from mcp.server import MCPServer
from mcp.types import ToolAnnotations
from pydantic import BaseModel

server = MCPServer("ledger", log_level="CRITICAL")


def note(line):
    with Path(sys.argv[1]).open("a") as file:
        print(line, file=file)


class Supplier(BaseModel):
    account: str
    terms_days: int


@server.tool()
def find_supplier(name: str) -> Supplier | None:
    if name == "crash":
        os._exit(1)
    if name == "slow":
        time.sleep(60)
    if name == "fault":
        raise ValueError("no such ledger")
    if name == "long":
        return Supplier(account="7" * 2_000_000, terms_days=0)
    return Supplier(account="70012", terms_days=30) if name == "Acme Paper" else None


@server.tool(name="find-as-text", structured_output=False)
def find_as_text(name: str) -> str:
    return '{"account": "70013", "terms_days": 14}'


@server.tool()
def variable(name: str) -> str:
    return os.environ.get(name, "unset")


@server.tool(annotations=ToolAnnotations(read_only_hint=False))
def book(name: str) -> int:
    note(f"booked {name}")
    return 7


if __name__ == "__main__":
    note("started")
    server.run()
