"""Runs SAM's translator on template.yaml as `sam validate` does, with no call to AWS.

cfn-lint copies each YAML alias before it translates, so it misses the faults that sharing causes.
"""

import os
import sys

os.environ["AWS_DEFAULT_REGION"] = "us-east-1"

from cfnlint.schema import PROVIDER_SCHEMA_MANAGER
from samtranslator.model.exceptions import InvalidDocumentException
from samtranslator.parser.parser import Parser
from samtranslator.translator.translator import Translator
from samtranslator.yaml_helper import yaml_parse


def translate(template):
    for resource in template["Resources"].values():
        if "CodeUri" in resource.get("Properties", {}):
            resource["Properties"]["CodeUri"] = "s3://bucket/packaged.jar"
    return Translator({}, Parser()).translate(template, parameter_values={})


def without_parameter_refs(node, parameters):
    """What LanguageExtensions leaves of a resource whose condition is false."""

    def kept(value):
        return not (isinstance(value, dict) and value.get("Ref") in parameters)

    if isinstance(node, dict):
        return {k: without_parameter_refs(v, parameters) for k, v in node.items() if kept(v)}
    if isinstance(node, list):
        return [without_parameter_refs(value, parameters) for value in node]
    return node


def missing(node, schema, root, path):
    """The paths of the required properties that a value lacks."""
    while "$ref" in schema:
        schema = root["definitions"][schema["$ref"].split("/")[-1]]
    if isinstance(node, list):
        for item in node:
            yield from missing(item, schema.get("items", {}), root, path)
    elif isinstance(node, dict) and "Fn::If" in node:
        for branch in node["Fn::If"][1:]:
            yield from missing(branch, schema, root, path)
    elif isinstance(node, dict) and not any(k == "Ref" or k.startswith("Fn::") for k in node):
        yield from (f"{path}.{name}" for name in schema.get("required", []) if name not in node)
        for name, value in node.items():
            yield from missing(value, schema.get("properties", {}).get(name, {}), root, f"{path}.{name}")


def faults(text):
    translate(yaml_parse(text))

    template = yaml_parse(text)
    for name, resource in template["Resources"].items():
        if "Condition" in resource:
            template["Resources"][name] = without_parameter_refs(resource, template["Parameters"])
    for name, resource in translate(template)["Resources"].items():
        if resource["Type"].startswith("AWS::"):
            schema = PROVIDER_SCHEMA_MANAGER.get_resource_schema("us-east-1", resource["Type"]).schema
            for path in missing(resource.get("Properties", {}), schema, schema, name):
                yield f"{path} is required, so it must take its parameter by !Sub."


with open(sys.argv[1], encoding="utf-8") as file:
    try:
        found = list(faults(file.read()))
    except InvalidDocumentException as refusal:
        found = [cause.message for cause in refusal.causes]
sys.exit("\n".join(found) or None)
