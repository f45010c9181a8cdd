"""What the Messages API refuses in pictures, PDFs and schemas for structured output."""

import base64
import json
from io import BytesIO

from tests.fakes.server import Refused, check

_IMAGE_TYPES = ("image/jpeg", "image/png", "image/gif", "image/webp")
_KEYWORDS = {"type", "properties", "required", "additionalProperties", "items", "enum", "const"}
_KEYWORDS |= {"anyOf", "$ref", "$defs", "title", "description", "default", "format", "pattern"}


def blocks_of(body, *kinds):
    return [b for message in body["messages"] for b in message["content"] if b["type"] in kinds]


def check_media(body):
    images = blocks_of(body, "image")
    check(len(images) <= 100, "at most 100 images")
    for block in images:
        _check_image(block["source"], longest=2000 if len(images) > 20 else 8000)
    for block in blocks_of(body, "document"):
        _check_pdf(block["source"])
    for message in body["messages"]:
        has_media = blocks_of({"messages": [message]}, "image", "document")
        check(message["role"] == "user" or not has_media, "only the user sends media")
    check(len(json.dumps(body)) <= 32_000_000, "the request is too large")


def _decoded(source, media_types):
    check(source.keys() == {"type", "media_type", "data"}, "bad source")
    check(source["type"] == "base64" and source["media_type"] in media_types, "bad media type")
    try:
        return base64.b64decode(source["data"], validate=True)
    except ValueError as error:
        raise Refused("invalid base64 data") from error


def _check_image(source, longest):
    from PIL import Image

    content = _decoded(source, _IMAGE_TYPES)
    check(len(source["data"]) <= 5_000_000, "image exceeds 5 MB")
    try:
        image = Image.open(BytesIO(content))
        image.load()
    except OSError as error:
        raise Refused("could not process image") from error
    check(image.get_format_mimetype() == source["media_type"], "image does not match its type")
    check(max(image.size) <= longest, f"image dimensions exceed {longest} pixels")


def _check_pdf(source):
    import pypdfium2

    try:
        document = pypdfium2.PdfDocument(_decoded(source, ("application/pdf",)))
    except pypdfium2.PdfiumError as error:
        raise Refused("the PDF is not valid, or is password protected") from error
    check(len(document) <= 100, "at most 100 PDF pages")


def check_format(body):
    config = body.get("output_config", {})
    check(config.keys() <= {"effort", "format"}, "extra inputs in output_config")
    if "format" in config:
        check(config["format"].keys() == {"type", "schema"}, "bad output format")
        check(config["format"]["type"] == "json_schema", "bad output format")
        cited = (b.get("citations", {}).get("enabled") for b in blocks_of(body, "document"))
        check(not any(cited), "citations cannot be used with structured output")
        _check_schema(config["format"]["schema"])


def _check_schema(schema):
    check(schema.keys() <= _KEYWORDS, f"not supported in a schema: {schema.keys() - _KEYWORDS}")
    if schema.get("type") == "object":
        check(schema.get("additionalProperties") is False, "additionalProperties must be false")
    inner = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()]
    for part in (*inner, *schema.get("anyOf", ()), *filter(None, [schema.get("items")])):
        _check_schema(part)
