"""Made-up results and journals, for the tests and the benchmark of the views."""

from dossier.core import events as ev
from dossier.core.messages import Reply
from dossier.core.records import Hit, Source, Unread, text_hash
from dossier.core.results import Cell, Claim, Evidence, Grid, Heading, Job, Map, Note, Paragraph, Pin, Result, Usage

NEWS, ACCOUNTS, NOTES = "https://harbour.example/news/ferry", "https://port.example/accounts.pdf", "notes/İskele ağı.md"
PAGES = {
    NEWS: "# A quieter crossing\n\nFor forty years the first sound of the morning was a diesel engine. The electric "
    "ferry entered service in March 2024, and makes the crossing in 18 minutes. It carried 1.2 million passengers "
    "in its first year. Residents of the north quay say that they now sleep through the early sailing.",
    ACCOUNTS: "Operating costs\n\nEnergy for the route cost €410,000 in 2025, against €820,000 for diesel in 2023. "
    "The charging pier cost €6.96 million and was paid for by a regional grant.",
    NOTES: "Kış aylarında şarj süresi 12 dakikaya çıkıyor. Iğdır ekibi ölçtü.",
}
TITLES = {NEWS: "A quieter crossing", ACCOUNTS: "Port authority accounts, 2025", NOTES: "İskele ağı: kış ölçümü"}
HOSTILE = (
    "<script>alert(1)</script><img src=x onerror=alert(2)> ![i](http://evil.example/i.png) [l](javascript:alert(3)) "
    '\x1b[31m\x07\u202e\x00 [bold red]rich[/] **b** `c` | #read("/x") $x$ \\input{x} "\'>\n\n# Heading\n```\n[9]: x'
)


def texts(sha256):
    return {text_hash(text): text for text in PAGES.values()}.get(sha256)


def source(address):
    return Source(
        source=address,
        title=TITLES[address],
        sha256=text_hash(PAGES[address]),
        retrieved_at="2026-05-03T09:00:00Z",
        kind="file" if address == NOTES else "page",
        published="2025-04-02" if address == NEWS else None,
    )


def evidence(address, quote):
    start, page = PAGES[address].index(quote), 12 if address == ACCOUNTS else None
    digest = text_hash(PAGES[address])
    return (Evidence(source=address, quote=quote, page=page, sha256=digest, start=start, end=start + len(quote)),)


def ferry(**changes):
    """An answer with every kind of block, and two claims that were not confirmed."""
    service = evidence(NEWS, "The electric ferry entered service in March 2024, and makes the crossing in 18 minutes.")
    energy = evidence(ACCOUNTS, "Energy for the route cost €410,000 in 2025, against €820,000 for diesel in 2023.")
    riders = evidence(NEWS, "It carried 1.2 million passengers in its first year.")
    winter = evidence(NOTES, "Kış aylarında şarj süresi 12 dakikaya çıkıyor.")
    cost = "Energy cost €410,000 in 2025, against €820,000 for diesel in 2023."
    claims = (
        Claim(text="Yes, the route is cheaper to run than it was.", verdict="inferred", rests_on=(cost,)),
        Claim(text=cost, verdict="supported", evidence=energy),
        Claim(text="That is a saving of 50%.", verdict="derived", formula="(820000 - 410000) / 820000 * 100 = 50"),
        Claim(text="The ferry has been in service since March 2024.", verdict="supported", evidence=service),
        Claim(text=riders[0].quote, verdict="quoted", evidence=riders),
        Claim(
            text="In winter, charging takes 12 minutes.",
            verdict="translated",
            evidence=winter,
            original=winter[0].quote,
        ),
        Claim(text="Electric: energy cost €410,000", verdict="supported", evidence=energy),
        Claim(text="Diesel: energy cost €820,000", verdict="supported", evidence=energy),
        Claim(
            text="The charging pier cost €9.96 million.",
            verdict="conflict",
            reason="the source says 6.96 million; the claim says 9.96 million",
            evidence=evidence(ACCOUNTS, "The charging pier cost €6.96 million and was paid for by a regional grant."),
        ),
        Claim(
            text="A second boat is on order.",
            verdict="unreadable",
            evidence=(Evidence(source="https://made-up.example/"),),
        ),
    )
    north = Pin(label="North quay", latitude=59.91, longitude=10.70, kind="place")
    south = Pin(label="South quay", latitude=59.89, longitude=10.76, kind="place")
    boats = [Pin(label=label, latitude=59.905, longitude=10.74) for label in ("Electric", "Diesel")]
    body = (
        Paragraph(claims=(0, 1, 2)),
        Heading(text="The first year"),
        Paragraph(claims=(3, 4)),
        Paragraph(claims=(5,), bullet=True),
        Note(text="No figure for maintenance was found.", bullet=True),
        Grid(
            caption="Energy cost by boat",
            header=("Boat", "Energy a year"),
            keys=("boat", "energy"),
            rows=(
                (Cell(text="Diesel", value="Diesel"), Cell(text="€820,000", value=820000, claims=(7,))),
                (Cell(text="Hybrid", value="Hybrid"), Cell(text="unknown")),
                (Cell(text="Electric", value="Electric"), Cell(text="€410,000", value=410000, claims=(6,))),
            ),
        ),
        Map(caption="Where the boats lie", pins=(*boats, north, south), lines=((north, south),)),
    )
    return Result(
        job=Job(goal="Has the electric ferry made the harbour crossing cheaper to run?"),
        status="complete",
        body=body,
        claims=claims,
        sources=tuple(map(source, PAGES)),
        unread=(
            Unread(source="https://paper.example/ferry", failure="paywall", reason="the page asks for a subscription"),
        ),
        queries=("electric ferry running costs",),
        withheld=("winter charging 12 minutes",),
        shared_context="Queries: electric ferry running costs",
        models=("scripted",),
        usage=Usage(model_calls=3, prompt_tokens=2100, completion_tokens=240, searches=1, pages_read=2, seconds=75),
        started_at="2026-05-03T09:00:00Z",
    ).model_copy(update=changes)


def journal(said="The pier was built by dolphins."):
    result, child = ferry(), "planner/researcher-1"
    return [
        ev.Started(at=0, job=result.job),
        ev.Notice(at=0, text="Model: scripted"),
        ev.AgentStarted(at=1, agent="planner", task=result.job.goal),
        ev.AgentStarted(at=12, agent=child, task="What does the route cost to run?"),
        ev.ModelCalled(at=20, agent=child, messages=(), reply=Reply(content=said, prompt_tokens=700), seconds=8),
        ev.Searched(at=22, agent=child, query="electric ferry running costs", hits=(Hit(url=NEWS, title=said),)),
        ev.Acted(at=22, agent=child, thought=said, tool="web_search", arguments={"query": said}, observation=said),
        ev.Fetched(at=30, agent=child, address=NEWS, source=source(NEWS)),
        ev.Fetched(at=34, agent=child, address=result.unread[0].source, unread=result.unread[0]),
        ev.AgentEnded(at=50, agent=child, outcome="PASS"),
        ev.Checked(at=74, agent="planner", claim=result.claims[8]),
        ev.AgentEnded(at=75, agent="planner", outcome="done"),
    ]


def refreshed():
    before, now = Evidence(source=NEWS, quote="It carried 0.9 million passengers."), ferry().claims[4].evidence
    claims = (
        ferry().claims[3].model_copy(update={"change": "holds"}),
        Claim(text=before.quote, verdict="conflict", change="changed", evidence=now, previous=(before,)),
        Claim(
            text="Fares are free.",
            verdict="unreadable",
            change="gone",
            previous=(Evidence(source="https://paper.example/ferry", quote="No fare is charged."),),
        ),
    )
    return ferry(job=Job(kind="refresh", goal="The ferry"), claims=claims, body=(Paragraph(claims=(0, 1, 2)),))


def hostile(text=HOSTILE):
    """The same text in every field that a user, a page or a model can fill."""
    addresses = ("javascript:alert(4)", 'https://ok.example/a b"><i>', text)
    cited = tuple(Evidence(source=address, quote=text) for address in addresses)
    claim = Claim(text=text, verdict="derived", reason=text, evidence=cited, formula=text, rests_on=(text,))
    return Result(
        job=Job(goal=text, workflow=text),
        status="complete",
        claims=(claim, claim.model_copy(update={"verdict": "conflict"})),
        body=(
            Paragraph(claims=(0,)),
            Heading(text=text),
            Note(text=text),
            Grid(caption=text, header=(text,), keys=(text,), rows=((Cell(text=text, value=text, claims=(0,)),),)),
            Map(caption=text, pins=(Pin(label=text, latitude=0, longitude=0),)),
        ),
        sources=tuple(Source(source=a, title=text, sha256="0", retrieved_at=text, published=text) for a in addresses),
        unread=(Unread(source=text, failure="blocked", reason=text),),
        rejected=(claim,),
        figures=((text, text),),
        shared_context=text,
        started_at=text,
        **dict.fromkeys(("queries", "withheld", "notices", "models"), (text,)),
    )


def large(sources=500, claims=2000):
    read = [source(NEWS).model_copy(update={"source": f"{NEWS}/{n}", "title": f"Page {n}"}) for n in range(sources)]
    cited = ferry().claims[3].evidence[0]
    made = tuple(
        Claim(
            text=f"Sentence {n} says that the electric ferry has made the crossing in 18 minutes since March 2024.",
            verdict="supported" if n % 10 else "conflict",
            evidence=(cited.model_copy(update={"source": read[n % sources].source}),),
        )
        for n in range(claims)
    )
    body = tuple(Paragraph(claims=tuple(range(n, min(n + 5, claims)))) for n in range(0, claims, 5))
    return ferry(sources=tuple(read), claims=made, body=body)
