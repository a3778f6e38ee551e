"""Checks a request against its provider's own SDK types or service model."""

import base64
import functools
import json
import warnings
from collections.abc import Callable
from typing import Any

import botocore.session
import botocore.validate
import jsonschema
import mcp_types
import ollama
import pydantic
from anthropic.types.message_create_params import MessageCreateParamsNonStreaming
from google.genai import types as genai
from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming
from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming

from worker import Json, serve


def forbid_unknown_keys(schema: object) -> None:
    if isinstance(schema, dict):
        if schema.get("type") == "object" and "properties" in schema:
            schema.setdefault("additionalProperties", False)
        schema = list(schema.values())
    if isinstance(schema, list):
        for inner in schema:
            forbid_unknown_keys(inner)


@functools.cache
def validator(params: type) -> Callable[[Json], None]:
    # Pydantic itself would check an Iterable only when it is read, and would let unknown keys by.
    schema = pydantic.TypeAdapter[Any](params).json_schema()
    forbid_unknown_keys(schema)
    validate: Callable[[Json], None] = jsonschema.Draft202012Validator(schema).validate
    return validate


def gemini(request: Json) -> None:
    with warnings.catch_warnings():
        # The SDK only warns of a value that is not in an enum.
        warnings.simplefilter("error")
        for tool in request["tools"]:
            genai.Tool.model_validate(tool)
        for content in request["contents"]:
            genai.Content.model_validate_json(json.dumps(content))


@functools.cache
def converse_shape() -> object:
    service = botocore.session.get_session().get_service_model("bedrock-runtime")
    return service.operation_model("Converse").input_shape


def check_enums(value: Any, shape: Any) -> None:  # noqa: ANN401 - botocore has no types
    if shape.type_name == "structure" and not shape.is_document_type:
        for key, member in value.items():
            check_enums(member, shape.members[key])
    elif shape.type_name == "list":
        for element in value:
            check_enums(element, shape.member)
    elif shape.type_name == "string" and shape.enum and value not in shape.enum:
        raise ValueError(f"{value!r} is not one of {shape.enum}")


def bedrock(request: Json) -> None:
    botocore.validate.validate_parameters(request, converse_shape())
    # botocore leaves these to the server.
    check_enums(request, converse_shape())


def ollama_chat(request: Json) -> None:
    for tool in request["tools"]:
        ollama.Tool.model_validate(tool)
    for message in request["messages"]:
        # The server takes the id of a call, and the client has no field for it.
        if unknown := message.keys() - ollama.Message.model_fields.keys() - {"tool_call_id"}:
            raise ValueError(f"unknown keys: {unknown}")
        # The client would let characters by that the server refuses.
        files = [base64.b64decode(data, validate=True) for data in message.get("images", [])]
        images = [ollama.Image(value=file) for file in files]
        ollama.Message.model_validate({**message, "images": images}).model_dump()


def mcp(request: Json) -> None:
    for tool in request["tools"]:
        mcp_types.Tool.model_validate(tool, extra="forbid")
    for result in request["messages"]:
        mcp_types.CallToolResult.model_validate(result, extra="forbid")


DIALECTS: dict[str, Callable[[Json], None]] = {
    "openai-chat": lambda request: validator(CompletionCreateParamsNonStreaming)(request),
    "openai-responses": lambda request: validator(ResponseCreateParamsNonStreaming)(request),
    "anthropic": lambda request: validator(MessageCreateParamsNonStreaming)(request),
    "gemini": gemini,
    "bedrock": bedrock,
    "ollama": ollama_chat,
    "mcp": mcp,
}


def check(job: Json) -> Json:
    try:
        DIALECTS[job["dialect"]](job["request"])
    except jsonschema.ValidationError as error:
        # Its own text prints the whole request and the whole schema.
        cause = jsonschema.exceptions.best_match([error])
        raise ValueError(f"{cause.json_path}: {cause.message[-300:]}") from None
    return {}


serve(check)
