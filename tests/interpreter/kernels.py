"""Small functions for the tests, with their declarations written for them."""

import re

import genxpy

_CALL = re.compile(r"call (.+?) (@[\w.]+)\((.*)\)")
_TYPE = re.compile(r"<\d+ x [\w() ]+>|ptr addrspace\(\d\)|\w+")


def module(parameters, body, result="void", rest="", attributes=""):
    """`@f`, whose body starts on line 2. Whatever it calls is declared, unless `rest` has it."""
    body = "\n".join(line.strip() for line in body.strip().split("\n"))
    body += "\nret void" * (result == "void" and not body.endswith(("ret void", "unreachable")))
    text = f"define {attributes}{result} @f({parameters}) {{\n{body}\n}}\n{rest}\n"
    declared = {}
    for returned, name, arguments in _CALL.findall(text):
        if f"{name}(" not in "".join(re.findall(r"^de(?:fine|clare).*", text, re.M)):
            listed = re.sub(r"> (<[^<>]*>|splat \([^()]*\))", "> x", arguments).split(", ")
            types = ", ".join(_TYPE.match(argument)[0] for argument in listed if argument)
            declared[name] = f"declare {returned} {name}({types})\n"
    return genxpy.parse(text + "".join(declared.values()))


def run(parameters, body, *arguments, result="void", rest="", **launch):
    return genxpy.execute(module(parameters, body, result, rest), "f", *arguments, **launch)


def run_call(call, parameters, *arguments, **launch):
    """Run one call, spelt from its result type on, and return its result."""
    result = call[: call.index(" @")]
    body = f"call {call}" if result == "void" else f"%r = call {call}\nret {result} %r"
    return run(parameters, body, *arguments, result=result, **launch)


LOCAL_ID = """
%ids = call <3 x i32> @llvm.genx.local.id.v3i32()
%id = extractelement <3 x i32> %ids, i32 0
"""
