"""Routes with their parameters and fields, and metrics, as a running `pnr serve` shows them."""

import os
import pkgutil
import re
import subprocess
import sys
from contextlib import contextmanager
from importlib import import_module

import httpx
from fastapi import APIRouter
from prometheus_client.parser import text_string_to_metric_families

import pnr_service

_TOKEN = "a-token-for-this-test-only"


def facts():
    with _server() as client:
        if client.get("/metrics", headers={"Authorization": ""}).status_code == 401:
            yield "pnr: reads PNR_TOKEN"
        for method, path in _declared_routes():
            # No route takes OPTIONS, so a path that is served answers 405, and any other 404.
            if client.options(re.sub(r"{.*?}", "1", path)).status_code == 405:
                yield f"{_route(method, path)}: can be called"
        schema = client.get("/openapi.json").json()
        for path, operations in schema["paths"].items():
            for method, operation in operations.items():
                for fact in _operation(operation, schema["components"]["schemas"]):
                    yield f"{_route(method, path)}: {fact}"
        yield from _metrics(client.get("/metrics").text)


@contextmanager
def _server():
    command = [sys.executable, "-m", "pnr_service", "serve", "--port", "0"]
    environment = os.environ | {"PNR_TOKEN": _TOKEN}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as server:
        try:
            found = (re.search(r"http://127\.0\.0\.1:\d+", line) for line in server.stderr)
            with httpx.Client(
                base_url=next(filter(None, found))[0],
                headers={"Authorization": f"Bearer {_TOKEN}"},
                timeout=60,
                trust_env=False,
            ) as client:
                yield client
        finally:
            server.kill()


def _declared_routes():
    """OpenAPI leaves out the pages."""
    for module in pkgutil.walk_packages(pnr_service.__path__, "pnr_service."):
        if module.name.endswith("__main__"):
            continue
        for router in vars(import_module(module.name)).values():
            for route in router.routes if isinstance(router, APIRouter) else ():
                yield from ((method, route.path) for method in getattr(route, "methods", ()))


def _route(method, path):
    return f"{method.upper()} {re.sub(r'{.*?}', '{}', path)}"


def _operation(operation, components):
    for parameter in operation.get("parameters", ()):
        if parameter["in"] != "path":
            yield f"takes {parameter['in']} {parameter['name']}"
            if parameter.get("required"):
                yield f"requires {parameter['name']}"
    bodies = {f"gives {status}": reply for status, reply in operation["responses"].items()}
    for verb, body in (bodies | {"takes": operation.get("requestBody", {})}).items():
        for media_type, content in body.get("content", {}).items():
            yield f"{verb} {media_type}"
            yield from (f"{verb} {one}" for one in _fields(content.get("schema", {}), components))


def _fields(schema, components, path=""):
    if "$ref" in schema:
        schema = components[schema["$ref"].rpartition("/")[2]]
    for alternative in schema.get("anyOf", ()):
        yield from _fields(alternative, components, path)
    if isinstance(schema.get("items"), dict):
        yield from _fields(schema["items"], components, f"{path}[]")
    for name, member in schema.get("properties", {}).items():
        yield f"{path}.{name}"
        yield from _fields(member, components, f"{path}.{name}")
    yield from (f"{path} = {value}" for value in schema.get("enum", ()))


def _metrics(exposition):
    for family in text_string_to_metric_families(exposition):
        for sample in family.samples:
            if sample.name.startswith("pnr_") and not sample.name.endswith(("_created", "_bucket")):
                yield f"{sample.name}: is of type {family.type}"
                yield from (f"{sample.name}: has {k}={v}" for k, v in sample.labels.items())
