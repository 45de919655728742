"""Each provider's wire format, as strictly as its documentation describes it. A broken rule is an assertion error."""

import base64
import json
import re
import secrets
from dataclasses import dataclass, field

from tests.support.http import Response

INPUT_TOKENS, CACHED_TOKENS, OUTPUT_TOKENS = 1000, 400, 50
NO_WORKSPACE = "anthropic-workspace-id is required when authenticating with an identity-linked API key"


class Refused(Exception):
    """A 400 that Houdi has to understand, in the service's own words."""


@dataclass
class Prompt:
    """A request, whichever dialect it came in."""

    dialect: str
    body: dict
    model: str
    system: str
    tools: list
    may_call: bool
    messages: list = field(default_factory=list)
    """Pairs of `user`, `assistant` or `tool`, and text."""
    images: list = field(default_factory=list)

    @property
    def callable(self):
        """The tools that are declared, and those in the index of `use_tool`."""
        index = re.search(r'explica un dominio\.(.*?)"', json.dumps(self.body))
        lines = index[1].split("\\n")[1:] if index else []
        return {*self.tools, *(entry.partition("(")[0] for line in lines for entry in line.rpartition(": ")[2].split())}

    @property
    def explained(self):
        """The tools that are explained beside the newest message."""
        return re.findall(r"(?m)^- ([a-z_]+): ", self.last)

    @property
    def last(self):
        return self.messages[-1][1]

    @property
    def text(self):
        return "\n".join([self.system, *(text for _, text in self.messages)])


def dialects():
    return [ChatCompletions(), Responses(), Anthropic(), Gemini()]


def _check_tools(declared, schema):
    for tool in declared:
        assert re.fullmatch(r"[a-zA-Z_][a-zA-Z0-9_-]{0,63}", tool["name"])
        assert tool[schema]["type"] == "object"
    names = [tool["name"] for tool in declared]
    assert len(set(names)) == len(names), "tool names must be unique"
    return names


def _data_url(url):
    return base64.b64decode(re.fullmatch(r"data:image/(?:png|jpeg|gif|webp);base64,(.+)", url)[1])


class _OpenAI:
    WRONG_KEY = (401, "Incorrect API key provided")

    def key_in(self, headers):
        key = headers.get("authorization", "").removeprefix("Bearer ")
        return "sk-openai-test" if key == "none" else key  # A compatible server of one's own asks for none.

    def error(self, status, message, headers=None):
        return Response({"error": {"message": message, "type": "error", "code": None}}, status, headers or {})


class ChatCompletions(_OpenAI):
    """The model's name says which server it is: `deepseek-v…` DeepSeek, `anthropic/…` OpenRouter, `llama-…` Groq."""

    def __init__(self):
        self.signed = {}

    def _check_reasoning(self, model, message):
        if model.startswith("deepseek-v") and message.get("tool_calls") and "reasoning_content" not in message:
            raise Refused("The `reasoning_content` in the thinking mode must be passed back to the API.")
        if model.startswith("llama-") and "reasoning_content" in message:
            raise Refused("property 'reasoning_content' is unsupported")
        for detail in message.get("reasoning_details", []):
            if "text" not in detail or self.signed.get(detail.get("signature")) != detail["text"]:
                raise Refused("messages.1.content.0: Invalid `signature` in `thinking` block")

    def serves(self, path):
        return path == "/v1/chat/completions"

    def read(self, request):
        body = request.json
        system, *messages = body["messages"]
        tools = _check_tools([tool["function"] for tool in body.get("tools", [])], "parameters")
        if body["model"].startswith("gpt-6"):
            assert not {"max_tokens", "temperature"} & set(body)
            assert not tools or body.get("reasoning_effort") == "none", "function tools need reasoning_effort none"
        assert tools or "tool_choice" not in body
        if body["model"] == "gpt-6.2-sol" and body.get("reasoning_effort") == "none":
            raise Refused("Unsupported value: 'reasoning_effort' does not support 'none' with this model.")
        assert body.get("stream") or "stream_options" not in body
        prompt = Prompt("openai-chat", body, body["model"], system["content"], tools, body.get("tool_choice") != "none")
        unanswered = []
        for message in messages:
            content = message["content"]
            self._check_reasoning(prompt.model, message)
            if message["role"] == "tool":
                unanswered.remove(message["tool_call_id"])
            else:
                assert not unanswered, "tool calls must be followed by their results"
                unanswered = [call["id"] for call in message.get("tool_calls", [])]
                assert content or unanswered, "empty message"
                assert all(
                    isinstance(json.loads(c["function"]["arguments"]), dict) for c in message.get("tool_calls", [])
                )
            if isinstance(content, list):
                prompt.images += [_data_url(part["image_url"]["url"]) for part in content if "image_url" in part]
                content = "".join(part.get("text", "") for part in content)
            prompt.messages.append((message["role"], content or ""))
        assert not unanswered
        return prompt

    def write(self, prompt, text, calls, ending):
        message = {"role": "assistant", "content": text or None, "refusal": "No." if ending == "refused" else None}
        if prompt.model.startswith("anthropic/"):
            thoughts = {secrets.token_urlsafe(24): f"Veamos el paso {step} con calma." for step in (1, 2)}
            self.signed |= thoughts
            message["reasoning_details"] = [
                {"type": "reasoning.text", "index": index, "text": thought, "signature": signature}
                for index, (signature, thought) in enumerate(thoughts.items())
            ]
        elif prompt.model.startswith("deepseek-v"):
            message["reasoning_content"] = ""
        elif not prompt.model.startswith(("gpt-", "llama-")):
            message["reasoning_content"] = f"Veamos: {secrets.token_hex(6)}."  # As compatible servers give it.
        if calls:
            message["tool_calls"] = [
                {
                    "id": f"call_{secrets.token_hex(6)}",
                    "type": "function",
                    "function": {"name": name, "arguments": written},
                }
                for name, written in calls
            ]
        finish = "length" if ending == "cut" else "tool_calls" if calls else "stop"
        usage = {
            "prompt_tokens": INPUT_TOKENS,
            "completion_tokens": OUTPUT_TOKENS,
            "prompt_tokens_details": {"cached_tokens": CACHED_TOKENS},
        }
        choice = {"index": 0, "message": message, "finish_reason": finish}
        return Response(
            {"id": "c", "object": "chat.completion", "model": prompt.model, "choices": [choice], "usage": usage}
        )


class Responses(_OpenAI):
    def __init__(self):
        self.issued = {}
        self.reasoning_before = {}

    def serves(self, path):
        return path == "/v1/responses"

    def read(self, request):
        body = request.json
        assert body["store"] is False
        assert "reasoning.encrypted_content" in body["include"]
        assert not {"temperature", "max_tokens"} & set(body)
        tools = _check_tools(body.get("tools", []), "parameters")
        may_call = body.get("tool_choice") != "none"
        prompt = Prompt("openai-responses", body, body["model"], body["instructions"], tools, may_call)
        unanswered, seen = [], set()
        for item in body["input"]:
            if "id" in item:
                assert item == self.issued[item["id"]] or item.get("arguments") == "{}", "an item was altered"
                assert self.reasoning_before[item["id"]] in (item["id"], *seen), "an item came without its reasoning"
                seen.add(item["id"])
            if item.get("type") == "function_call":
                unanswered.append(item["call_id"])
            elif item.get("type") == "function_call_output":
                unanswered.remove(item["call_id"])
                parts = item["output"] if isinstance(item["output"], list) else [{"text": item["output"]}]
                prompt.messages.append(("tool", "".join(part["text"] for part in parts)))
            elif "role" in item:
                assert not unanswered, "no tool output found for function call"
                parts = item["content"] if isinstance(item["content"], list) else [{"text": item["content"]}]
                prompt.images += [_data_url(part["image_url"]) for part in parts if "image_url" in part]
                prompt.messages.append((item["role"], "".join(part.get("text", "") for part in parts)))
        assert not unanswered
        return prompt

    def write(self, prompt, text, calls, ending):
        output = [{"type": "reasoning", "summary": [], "encrypted_content": secrets.token_urlsafe(24)}]
        if text or ending == "refused":
            said = {"type": "output_text", "text": text, "annotations": []}
            part = {"type": "refusal", "refusal": "No."} if ending == "refused" else said
            output.append({"type": "message", "role": "assistant", "status": "completed", "content": [part]})
        for name, written in calls:
            output.append(
                {"type": "function_call", "call_id": f"call_{secrets.token_hex(6)}", "name": name, "arguments": written}
            )
        for item in output:
            item["id"] = f"item_{secrets.token_hex(6)}"
            self.issued[item["id"]], self.reasoning_before[item["id"]] = item, output[0]["id"]
        usage = {
            "input_tokens": INPUT_TOKENS,
            "output_tokens": OUTPUT_TOKENS,
            "input_tokens_details": {"cached_tokens": CACHED_TOKENS},
        }
        incomplete = {"reason": "max_output_tokens"} if ending == "cut" else None
        return Response(
            {"id": "r", "object": "response", "output": output, "usage": usage, "incomplete_details": incomplete}
        )


class Anthropic:
    WRONG_KEY = (401, "invalid x-api-key")

    def __init__(self):
        self.bound_to = {}
        self.workspace = None
        """Set for a key that is not tied to one."""

    def serves(self, path):
        return path == "/v1/messages"

    def key_in(self, headers):
        assert headers["anthropic-version"]
        return headers.get("x-api-key") or headers.get("authorization", "").removeprefix("Bearer ")

    def error(self, status, message, headers=None):
        return Response({"type": "error", "error": {"type": "error", "message": message}}, status, headers or {})

    def _prefix(self, body, messages):
        whole = json.dumps([body["model"], body["system"], body.get("tools"), messages], sort_keys=True)
        return whole.replace('"cache_control": {"type": "ephemeral"}, ', "")

    def read(self, request):
        body = request.json
        messages, choice = body["messages"], body.get("tool_choice", {"type": "auto"})["type"]
        if self.workspace not in (None, request.headers.get("anthropic-workspace-id")):
            raise Refused(NO_WORKSPACE)
        assert body["max_tokens"] > 0
        assert body.get("output_config", {}).get("effort", "high") in ("low", "medium", "high", "xhigh", "max")
        assert not {"temperature", "top_p"} & set(body)
        assert choice in ("auto", "none")
        assert request.body.count(b'"cache_control"') <= 4
        assert messages[0]["role"] == messages[-1]["role"] == "user"
        tools = _check_tools(body.get("tools", []), "input_schema")
        system = "".join(block["text"] for block in body["system"])
        prompt = Prompt("anthropic", body, body["model"], system, tools, choice != "none")
        unanswered, used = [], []
        for place, message in enumerate(messages):
            blocks = message["content"]
            assert blocks, "empty message"
            assert sorted(b.get("tool_use_id", "") for b in blocks[: len(unanswered)]) == sorted(unanswered)
            assert sum(block["type"] == "tool_result" for block in blocks) == len(unanswered), "orphan tool_result"
            unanswered = [block["id"] for block in blocks if block["type"] == "tool_use"]
            used += unanswered
            for block in blocks:
                if block["type"] == "thinking":
                    assert self.bound_to[block["signature"]] == self._prefix(body, messages[:place]), "prefix mismatch"
                elif block["type"] == "text":
                    assert block["text"].strip(), "empty text block"
                    prompt.messages.append((message["role"], block["text"]))
                elif block["type"] == "tool_result":
                    prompt.messages.append(("tool", block["content"]))
                elif block["type"] == "image":
                    prompt.images.append(base64.b64decode(block["source"]["data"]))
        assert len(set(used)) == len(used), "tool_use ids must be unique"
        assert all(re.fullmatch(r"[a-zA-Z0-9_-]+", id_) for id_ in used)
        return prompt

    def write(self, prompt, text, calls, ending):
        signature = secrets.token_urlsafe(24)
        self.bound_to[signature] = self._prefix(prompt.body, prompt.body["messages"])
        content = [{"type": "thinking", "thinking": "Veamos.", "signature": signature}, {"type": "text", "text": text}]
        for name, written in calls:
            content.append(
                {"type": "tool_use", "id": f"toolu_{secrets.token_hex(6)}", "name": name, "input": json.loads(written)}
            )
        stop = {"cut": "max_tokens", "refused": "refusal", "malformed": "schema_enforcement_failed"}.get(
            ending, "tool_use" if calls else "end_turn"
        )
        usage = {
            "input_tokens": INPUT_TOKENS - CACHED_TOKENS,
            "cache_read_input_tokens": CACHED_TOKENS,
            "output_tokens": OUTPUT_TOKENS,
        }
        about = {"id": "m", "type": "message", "role": "assistant", "model": prompt.model}
        return Response({**about, "content": content, "stop_reason": stop, "usage": usage})


class Gemini:
    WRONG_KEY = (400, "API key not valid. Please pass a valid API key.")

    def __init__(self):
        self.signatures = {"skip_thought_signature_validator"}

    def serves(self, path):
        return path.startswith(("/v1/models/", "/v1beta/models/"))

    def key_in(self, headers):
        return headers.get("x-goog-api-key")

    def error(self, status, message, headers=None):
        return Response({"error": {"code": status, "message": message, "status": "ERROR"}}, status, headers or {})

    def read(self, request):
        body = request.json
        declared = [function for tool in body.get("tools", []) for function in tool["functionDeclarations"]]
        schema = (
            "parameters_json_schema" if declared and "parameters_json_schema" in declared[0] else "parametersJsonSchema"
        )
        may_call = body.get("toolConfig", {}).get("functionCallingConfig", {}).get("mode") != "NONE"
        model, system = re.search(r"models/(.+):", request.path)[1], body["systemInstruction"]["parts"][0]["text"]
        assert "latest" not in model or request.path.startswith("/v1beta/"), "aliases exist only on v1beta"
        if declared and request.path.startswith("/v1/"):
            raise Refused("Function calling is not enabled for api version v1")
        prompt = Prompt("gemini", body, model, system, _check_tools(declared, schema), may_call)
        assert body["contents"][0]["role"] == body["contents"][-1]["role"] == "user"
        unanswered = []
        for content in body["contents"]:
            parts = content["parts"]
            assert parts, "empty content"
            responses = [part["functionResponse"] for part in parts if "functionResponse" in part]
            assert [response["name"] for response in responses] == unanswered, "each call needs one response"
            calling = [part for part in parts if "functionCall" in part]
            assert not calling or calling[0].get("thoughtSignature") in self.signatures, "missing thought_signature"
            unanswered = [part["functionCall"]["name"] for part in calling]
            prompt.messages += [("tool", next(iter(response["response"].values()))) for response in responses]
            role = "assistant" if content["role"] == "model" else "user"
            prompt.messages += [(role, part["text"]) for part in parts if part.get("text")]
            prompt.images += [base64.urlsafe_b64decode(p["inlineData"]["data"]) for p in parts if "inlineData" in p]
        return prompt

    def write(self, prompt, text, calls, ending):
        parts = [{"functionCall": {"name": name, "args": json.loads(written)}} for name, written in calls]
        if parts:
            parts[0]["thoughtSignature"] = secrets.token_urlsafe(24)
            self.signatures.add(parts[0]["thoughtSignature"])
        parts = [{"text": text}, *parts] if text else parts
        candidate = {
            "finishReason": {"cut": "MAX_TOKENS", "refused": "SAFETY", "malformed": "MALFORMED_FUNCTION_CALL"}.get(
                ending, "STOP"
            )
        }
        if parts:
            candidate["content"] = {"role": "model", "parts": parts}
        usage = {
            "promptTokenCount": INPUT_TOKENS,
            "cachedContentTokenCount": CACHED_TOKENS,
            "candidatesTokenCount": OUTPUT_TOKENS,
        }
        return Response({"candidates": [candidate], "usageMetadata": usage})
