"""A scripted model for the long report, and a made-up web for it to read.

    with World(Staged(), runs, PAGES) as world:
        result = await api.research(TOPIC, workflow="report", settings=world.settings())

On other pages it copies their sentences. On these it writes as an analyst would, from `PROSE`.
"""

import re

from tests.support.model_server import shape_of, text_of
from tests.support.scripted import last
from tests.support.site import article

TOPIC = "Tidal power in the Selm estuary"
SECTIONS = {
    "Costs": "tidal power cost euros loan",
    "Effects on wildlife": "tidal power wildlife salmon seals birds",
    "Turbine output": "tidal power turbine output gigawatt hours",
}
INSURANCE = "Insurance for a tidal power station in the Selm estuary excludes storm damage."
_TEXTS = {
    "/overview": (
        "Tidal power in the Selm estuary",
        "The Selm estuary has produced tidal power since 2011, when the Varda station opened.",
        "Tidal power now supplies 14% of the electricity used around the Selm estuary.",
    ),
    "/costs": (
        "The cost of tidal power in the Selm estuary",
        "Building the Varda station cost 410 million euros, according to the regional auditor.",
        "A public loan covered 60% of the construction cost.",
        "The cost of maintenance fell by 18% between 2015 and 2022 because divers were replaced by robots.",
    ),
    "/salmon": (
        "Tidal power and wildlife in the Selm estuary",
        "A survey by the Norrby Institute found that 97% of tagged salmon passed the barrage unharmed.",
        "Seals avoid the channel while the blades are turning.",
        "The number of wading birds declined by 12% after the mudflats shrank.",
    ),
    "/output": (
        "Turbine output of tidal power in the Selm estuary",
        "The Varda turbine had an output of 92 gigawatt hours in 2023.",
        "The Orla turbine had an output of 61 gigawatt hours in 2023.",
        "The Kessa turbine had an output of 38 gigawatt hours in 2023.",
    ),
}
PAGES = {path: article(*texts) for path, texts in _TEXTS.items()}

# Each line is what the writer says once it is shown the finding that holds the first words. {} is that finding's mark.
PROSE = {
    "since 2011": "Tidal power has been produced in the Selm estuary since the Varda station opened in 2011 {}.",
    "14%": "Today, 14% of the electricity used around the estuary is supplied by tidal power {}.",
    "410 million": "The regional auditor puts the cost of building the Varda station at 410 million euros {}.",
    "60%": "Of the construction cost, 60% was covered by a public loan {}.",
    "18%": "Because robots replaced divers, maintenance costs fell by 18% between 2015 and 2022 {}.",
    "97%": "In a Norrby Institute survey, 97% of tagged salmon passed the barrage unharmed {}.",
    "Seals avoid": "While the blades are turning, seals avoid the channel {}.",
    "12%": "Wading birds, however, declined in number by 12% after the mudflats shrank {}.",
    "92 gigawatt": "\n\n| Turbine | Output in 2023 |\n|---|---|\n| Varda | 92 gigawatt hours {} |",
    "61 gigawatt": "\n| Orla | 61 gigawatt hours {} |",
    "38 gigawatt": "\n| Kessa | 38 gigawatt hours {} |\n\n",
}
_STAGES = {
    **{"sections": "orchestrator", "useful": "filter", "findings": "analyst", "finding": "restater"},
    **{"question": "cove_planner", "answer": "cove_answerer", "verdict": "cove_judge", "grades": "fact_checker"},
    **{"outline": "outline", "score": "critic", "ties": "inserter", "sentence": "rewriter"},
    "translation": "translator",
}


def stage_of(body):
    fields = (shape_of(body) or {}).get("properties", {})
    if "text" in fields:
        writing = re.search(r"^Write the (section|summary) in", question_of(body), re.M)
        return writing[1] if writing else "publisher"
    return next((stage for field, stage in _STAGES.items() if field in fields), "other")


def question_of(body):
    return body["messages"][-1]["content"]


def shown_findings(body):
    return re.findall(r"^- (.*) (\[p\d.*\])$", question_of(body), re.M)


def shown_sentences(body):
    passages = re.findall(r"^\[(p\d+)\] (.*?)(?=^\[p\d+\] |^(?:Topic|Question): )", question_of(body), re.M | re.S)
    lines = [(name, line) for name, text in passages for line in re.sub(r"^\(.*?\)\s", "", text).splitlines()]
    return [(name, each) for name, line in lines for each in re.split(r"(?<=\.) ", line) if each.endswith(".")]


class Staged:
    """A function of the request, under a stage's name, takes it over. Where it returns None, the script plays."""

    def __init__(self, **own):
        self.own = own

    def __call__(self, body):
        stage = stage_of(body)
        reply = self.own[stage](body) if stage in self.own else None
        return getattr(self, stage)(body) if reply is None else reply

    def orchestrator(self, body):
        topic = last("Topic", body)
        planned = SECTIONS if "tidal" in topic.lower() else {"Background": f"{topic} background"}
        sections = [{"heading": h, "query": q, "english_heading": h, "english_query": q} for h, q in planned.items()]
        return {
            "subject": "tidal power" if planned is SECTIONS else topic,
            "english_subject": topic,
            "sections": sections,
        }

    def filter(self, body):
        return {"useful": "yes"}

    def analyst(self, body):
        return {"findings": [{"passages": [name], "finding": text} for name, text in shown_sentences(body)]}

    def restater(self, body):
        return {"finding": last("Sentence", body)}

    def cove_planner(self, body):
        return {"question": f"What is known of {' '.join(last('Statement', body).split()[:4])}?"}

    def cove_answerer(self, body):
        return {"answer": "unknown"}

    def cove_judge(self, body):
        return {"verdict": "CONSISTENT"}

    def fact_checker(self, body):
        return {
            "grades": [{"id": name, "grade": "VERIFIED"} for name in re.findall(r"^\[(f\d+)\]", text_of(body), re.M)]
        }

    def outline(self, body):
        return {"outline": [{"id": n, "heading": h} for n, h in re.findall(r"^\[(s\d+)\] (.*?):", text_of(body), re.M)]}

    def section(self, body, prose=PROSE):
        shown = shown_findings(body)
        own = [line.format(mark) for words, line in prose.items() for text, mark in shown if words in text]
        copied = [f"{text} {mark}" for text, mark in shown if not any(words in text for words in prose)]
        return {"text": " ".join(own + copied)}

    def summary(self, body):
        shown = shown_findings(body)
        marks = {words: mark for words in ("14%", "410 million") for text, mark in shown if words in text}
        if len(marks) < 2:
            return {"text": " ".join(f"{text} {mark}" for text, mark in shown[:2])}
        return {
            "text": f"Around the Selm estuary, tidal power supplies 14% of the electricity {marks['14%']}. "
            f"The Varda station cost 410 million euros to build {marks['410 million']}."
        }

    def publisher(self, body):
        return {"text": question_of(body).rpartition("\n\nTopic: ")[0]}

    def inserter(self, body):
        return {"ties": []}

    def rewriter(self, body):
        return {"sentence": last("Sentence", body)}

    def critic(self, body):
        return {"gaps": [], "score": 8}

    def translator(self, body):
        return {"translation": last("Text", body)}


async def report(world, topic=TOPIC, *, options=None, **settings):
    from dossier import api

    return await api.research(topic, **{"workflow": "report", **(options or {})}, settings=world.settings(**settings))


def asked(server, stage):
    return [body for body in server.requests if stage_of(body) == stage]


def headings(result):
    return [block.text for block in result.body if block.kind == "heading"]


def told(result):
    return [result.claims[index] for index in result.placed()]
