"""Our raw request and assembly, held against the SDK's own."""

import anthropic

from agent.llm.claude import Claude
from agent.llm.model import Request, Usage
from tests.fakes.anthropic import API_KEY, Reply


async def test_it_sends_and_reads_what_the_sdk_would(program, model):
    model.brain = Reply(
        "नेपाल 📈 " * 9, calls=[("look", {"symbol": "नबिल", "n": 1.5}), ("look", {})]
    )
    tools = [{"name": "look", "input_schema": {"type": "object"}}]
    messages = [{"role": "user", "content": [{"type": "text", "text": 'कति? "📈"'}]}]
    claude, usage, deltas = Claude(program.settings, API_KEY), Usage(), []

    ours = await claude.complete(Request("Be brief.", tools, messages, deltas.append), usage)
    await claude.close()
    our_headers, asked = model.last_headers, model.requests[0].copy()
    async with anthropic.AsyncAnthropic(
        api_key=API_KEY, base_url=model.url, http_client=anthropic.DefaultAioHttpClient()
    ) as sdk:
        await (await sdk.messages.create(**asked)).close()
        their_headers = model.last_headers
        del asked["stream"]
        async with sdk.messages.stream(**asked) as stream:
            theirs = await stream.get_final_message()

    assert model.requests[0] == model.requests[1]
    assert our_headers | {"Content-Length": ""} == their_headers | {"Content-Length": ""}
    assert [block | {"id": ""} for block in ours.blocks] == [
        block.model_dump(exclude_none=True) | {"id": ""} for block in theirs.content
    ]
    assert (ours.stop_reason, "".join(deltas)) == (theirs.stop_reason, model.brain.text)
    assert (usage.input, usage.output) == (theirs.usage.input_tokens, theirs.usage.output_tokens)


async def test_each_request_has_its_own_tools(program, model):
    model.brain = Reply("Done.")
    first, second = ([{"name": name, "input_schema": {"type": "object"}}] for name in "ab")
    offers = [first, first, [], second, first]
    messages = [{"role": "user", "content": [{"type": "text", "text": "Hello"}]}]
    claude = Claude(program.settings, API_KEY)

    for tools in offers:
        await claude.complete(Request("Be brief.", tools, messages), Usage())
    await claude.close()

    assert [request.get("tools", []) for request in model.requests] == offers
