"""A scripted reader. Its operations name messages and known items by their words, and get the task's labels."""

import re


def _evidence(quotes):
    return [one if isinstance(one, dict) else {"quote": one} for one in quotes]


def add(text, *quotes, **fields):
    return {"op": "add", "text": text, "evidence": _evidence(quotes), "strength": "lasting", "harmless": True} | fields


def operation(op, *quotes, **fields):
    return {"op": op, "evidence": _evidence(quotes), **fields}


def fact(text, *quotes, op="fact", **fields):
    return operation(op, *quotes, text=text, **{"subject": "a thing", "value": text.split()[-1]} | fields)


def label(material, words, kinds="mf"):
    """Of the first message, or known item, that has these words."""
    blocks = re.findall(rf"^\[([{kinds}]\d+)\] (.*(?:\n  .*)*)", material, re.M)
    return next((name for name, text in blocks if words in text), None)


def labelled(material, operations):
    def filled(one):
        if not isinstance(one, dict):
            return one
        named = {name: label(material, one[name], "PDFL") for name in ("id", "into", "replaces") if one.get(name)}
        evidence = [{"message": label(material, each["quote"]) or "m1"} | each for each in one.get("evidence", ())]
        return one | {name: found for name, found in named.items() if found} | {"evidence": evidence}

    return [filled(one) for one in operations]


def read(app, *operations, project=None, cwd=None):
    """Answer the next task as the person's own agent would."""
    task = app.ask("next_task", project=project, cwd=cwd)
    return app.ask("record", operations=labelled(task["material"], operations), task=task["task"], cwd=cwd)


def answering(*operations):
    """For `Model.answers`: those of the operations whose first quote is in the request."""

    def answer(material):
        ours = [one for one in operations if not one.get("evidence") or one["evidence"][0]["quote"] in material]
        return {"operations": labelled(material, ours)}

    return answer
