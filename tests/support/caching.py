"""How much of a series of requests a provider could read from its cache."""

import json
import re
from itertools import accumulate

_MARK = re.compile(r', "(?:cache_control|prompt_cache_breakpoint)": \{[^}]*\}')


def blocks_of(prompt):
    """In the order in which they are cached, as JSON."""
    body = prompt.body
    system = body.get("system") or [body.get("instructions") or body.get("systemInstruction") or ""]
    blocks = [body.get("tools"), *system]
    for message in body.get("messages") or body.get("input") or body["contents"]:
        content = message.get("content")
        blocks += content if isinstance(content, list) else [message]
    return [json.dumps(block, ensure_ascii=False) for block in blocks]


def breakpoints_of(prompt, blocks):
    """Claude and OpenAI's own models cache only at breakpoints. Gemini and compatible servers cache any prefix."""
    if prompt.dialect in ("gemini", "openai-chat"):
        return range(len(blocks))
    marked = [place for place, block in enumerate(blocks) if _MARK.search(block)]
    assert len(marked) <= 4
    return marked if prompt.dialect == "anthropic" else [*marked, len(blocks) - 1]


def cached_share(prompts):
    """Only a prefix that ends at a breakpoint of both requests counts."""
    written, read, total = set(), 0, 0
    for prompt in prompts:
        blocks = blocks_of(prompt)
        prefixes = list(accumulate(_MARK.sub("", block) for block in blocks))
        marked = {prefixes[place] for place in breakpoints_of(prompt, blocks)}
        read += max(map(len, marked & written), default=0)
        total += len(prefixes[-1])
        written |= marked
    return read / total
