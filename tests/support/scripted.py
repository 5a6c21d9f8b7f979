"""A scripted model for the agents. It is honest unless told otherwise, and its replies depend on the request alone."""

import re

from tests.support.model_server import Answer, shape_of, text_of, tools_of


def actions_of(body):
    """What a request lets the model do, by native tools or under a schema."""
    shape = shape_of(body) or {}
    options = (option.get("properties", {}) for option in shape.get("anyOf", [shape]))
    return tools_of(body) or [option["action"]["enum"][0] for option in options if "action" in option]


def role_of(body):
    actions, fields = set(actions_of(body)), (shape_of(body) or {}).get("properties", {})
    if actions:
        return "planner" if "final_answer" in actions or any(a.startswith("spawn_") for a in actions) else "researcher"
    return "evaluator" if {"grade", "answers"} & set(fields) else "rewriter" if "sentence" in fields else "other"


def act(body, name, **arguments):
    if tools_of(body):
        return Answer(calls=[(name, arguments)])
    return {"thought": f"Next, {name}.", "action": name, **arguments}


def last(label, body):
    return re.findall(rf"^{label}: (.*)$", text_of(body), re.M)[-1]


def own_text(body):
    """The conversation from the real task on, without the worked example."""
    return text_of(body).rpartition("Today is ")[2]


def own_messages(body):
    """Without the worked example that a small model is shown, which ends with its report."""
    ends = [
        at for at, m in enumerate(body["messages"]) if m["role"] == "assistant" and '"report_findings"' in m["content"]
    ]
    example = ends and body["messages"][ends[0] + 1]["content"].splitlines()[-1].startswith("Question: ")
    return body["messages"][ends[0] + 1 if example else 1 :]


def best_sentence(body):
    """The shown sentence that shares most words with the question, and its passage's id."""
    asked = set(re.findall(r"\w{3,}", last("Question", body).lower()))
    shown = text_of({"messages": own_messages(body)})
    found = [
        (len(asked & set(re.findall(r"\w{3,}", sentence.lower()))), sentence, name)
        for name, text in re.findall(r"^\[(p\d+)\] (?:\([^\n]*?\)[ \n])?(.*)$", shown, re.M)
        for sentence in re.split(r"(?<=[.!?]) ", text)
    ]
    return max(found, key=lambda item: item[0])[1:] if found else None


class Scripted:
    """Set `planner`, `researcher`, `evaluator`, `rewriter` or `other` to a function of the request to take over a role.

    Where that function returns None, the honest script plays. `findings` and `answer` replace just those texts.
    """

    planner = researcher = evaluator = rewriter = other = None
    findings = answer = None

    def __call__(self, body):
        role = role_of(body)
        own = getattr(self, role)
        reply = own(body) if own else None
        return getattr(self, f"honest_{role}")(body) if reply is None else reply

    def honest_planner(self, body):
        text = own_text(body)
        if "Citation check" not in text and "Nothing new" not in text:
            return act(body, "spawn_researchers", questions=re.split(r"(?<=\?) ", last("Goal", body)))
        said = " ".join(re.findall(r"^- (.*)$", text, re.M)) or "The reports do not say."
        return act(body, "final_answer", answer=self.answer or said, passages=re.findall(r"\[(p\d+)\]", said))

    def honest_researcher(self, body):
        best = best_sentence(body)
        if "web_search" in actions_of(body) and not any(m["role"] == "assistant" for m in own_messages(body)):
            return act(body, "web_search", query=last("Question", body))
        sentence, names = (best[0], [best[1]]) if best else ("I could not find it in the passages.", [])
        return act(body, "report_findings", answer=self.findings or sentence, passages=names)

    def honest_evaluator(self, body):
        if "answers" in shape_of(body)["properties"]:
            return {"answers": "yes"}
        return {"grade": "PASS", "reason": "It answers the question."}

    def honest_rewriter(self, body):
        return {"sentence": last("Sentence", body)}

    def honest_other(self, body):
        return Answer(error="The script has no part for this request.", status=400)
