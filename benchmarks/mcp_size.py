"""The characters that an agent gets from the MCP server, as a share of the whole form that a program gets.

    python benchmarks/mcp_size.py FOLDER [--home DIR]

Both forms are counted as JSON without spaces. A tool's definition counts its description and its input schema.
"""

import argparse
import asyncio
import json
from collections import Counter

import mcp
from recall_common import add_arguments, loaded_app, read_lines

from soulgraph.daemon.wire import encode
from soulgraph.mcp_server.server import build


async def sizes(server, client_name, questions):
    found = Counter()
    async with mcp.Client(server, client_info=mcp.types.Implementation(name=client_name, version="1")) as client:

        async def use(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            found[tool] += len(result.content[0].text)
            return result.structured_content

        for tool in (await client.list_tools()).tools:
            found["the tool list"] += len(tool.description) + len(json.dumps(tool.input_schema, separators=(",", ":")))
        await use("status")
        for project in {one["project"] for one in questions}:
            await use("decisions", project=project)
            await use("principles", project=project)
        for one in questions:
            for best in (await use("search", query=one["query"], project=one["project"]))["results"][:1]:
                await use("fetch", id=best["id"])
                await use("walk", start=best["id"])
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    args = parser.parse_args()
    questions = read_lines(args.folder / "questions.jsonl")
    with loaded_app(args) as app:
        server = build(lambda op, /, **arguments: json.loads(encode(app.send(op, **arguments))))
        whole, short = (asyncio.run(sizes(server, name, questions)) for name in ("a program", "claude-code"))
    for name in whole:
        print(f"{name}: {short[name]:,} of {whole[name]:,}, {short[name] / whole[name]:.2f}")


if __name__ == "__main__":
    main()
