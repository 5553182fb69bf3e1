"""A LiteLLM guardrail that lets a reply's tool calls out only if Firebreak allows them."""

import os
from collections.abc import AsyncGenerator, AsyncIterable
from typing import Any

import httpx
import litellm
from fastapi import HTTPException
from litellm.integrations.custom_guardrail import CustomGuardrail

URL = os.environ.get("FIREBREAK_URL", "http://127.0.0.1:8787/v1")
# Only for a gateway whose apps have client keys.
KEY = os.environ.get("FIREBREAK_KEY")


def as_data(value: Any) -> Any:
    return value.model_dump(mode="json", exclude_none=True) if hasattr(value, "model_dump") else value


class FirebreakGuardrail(CustomGuardrail):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.client = httpx.AsyncClient(timeout=60, headers={"authorization": f"Bearer {KEY}"} if KEY else None)

    async def check(self, data: dict[str, Any], reply: Any) -> None:
        """Raises unless the calls are allowed, and so also when Firebreak gives no answer."""
        body = as_data(reply)
        protocol = "chat" if "choices" in body else "responses" if "output" in body else "messages"
        # `data` also holds LiteLLM's own objects and the provider's key.
        fields = ["model", "messages", "system", "input", "instructions", "previous_response_id", "conversation"]
        fields += ["tools", "functions", "response_format", "text", "stop", "store", "user", "safety_identifier"]
        request = {name: data[name] for name in fields if data.get(name) is not None}
        try:
            question = {"protocol": protocol, "request": request, "reply": body}
            judgement = (await self.client.post(f"{URL}/decide", json=question)).raise_for_status().json()
        except httpx.HTTPError as error:
            raise HTTPException(503, f"Firebreak did not judge the reply ({type(error).__name__}).") from error
        if not judgement["allowed"]:
            stopped = [call for call in judgement["calls"] if call["action"] in ("block", "approve")]
            raise HTTPException(403, "Firebreak blocked " + ", ".join(f"{c['tool']} ({c['rule']})" for c in stopped))

    async def async_post_call_success_hook(self, data: dict[str, Any], user_api_key_dict: Any, response: Any) -> Any:
        body = as_data(response)
        # Embeddings, images and the like hold no calls.
        if isinstance(body, dict) and {"choices", "output", "content"} & body.keys():
            await self.check(data, response)
        return response

    async def async_post_call_streaming_iterator_hook(
        self, user_api_key_dict: Any, response: AsyncIterable[Any], request_data: dict[str, Any]
    ) -> AsyncGenerator[Any, None]:
        """Holds a stream until it is whole, since no piece of a call may leave before the decision."""
        chunks = [chunk async for chunk in response]
        if chunks and hasattr(chunks[-1], "response"):
            await self.check(request_data, chunks[-1].response)
        elif all(hasattr(chunk, "choices") for chunk in chunks):
            await self.check(request_data, litellm.stream_chunk_builder(chunks))
        else:
            raise HTTPException(400, "This guardrail judges the streams of Chat Completions and Responses only.")
        for chunk in chunks:
            yield chunk
