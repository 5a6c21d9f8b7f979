"""Made-up fragments of listing pages, each with the (bedrooms, rent) of every row that it should give."""

import json


def data(*items):
    return "".join(f'<script type="application/ld+json">{json.dumps(item)}</script>' for item in items)


def grid(head, *rows):
    cells = [f"<th>{'</th><th>'.join(head.split('|'))}</th>"] if head else []
    cells += [f"<td>{'</td><td>'.join(row.split('|'))}</td>" for row in rows]
    return f"<table><tr>{'</tr><tr>'.join(cells)}</tr></table>"


def lines(*texts):
    return "".join(text if text.startswith("<h") else f"<p>{text}</p>" for text in texts)


def page(body, name="Elm Court", address="12 Elm Street, Reston, VA 20190"):
    return (
        f'<html lang="en"><title>{name}</title><body><h1>{name}</h1><p>Visit us at {address}.</p>{body}</body></html>'
    )


def node(kind, **properties):
    return {"@type": kind, **properties}


def offer(price, **more):
    return node("Offer", price=price, priceCurrency="USD", **more)


def flat(name, beds, price=None, kind="Apartment", **more):
    return node(kind, name=name, numberOfBedrooms=beds, **({"offers": offer(price)} if price else {}), **more)


def complex_of(**more):
    return node("ApartmentComplex", name="Elm Court", **more)


BOTH = [(1, 1900), (2, 2500)]
PAIR = [flat("A1", 1, 1900), flat("B1", 2, 2500)]
CASES = {
    "data: a list": (data(PAIR), BOTH),
    "data: offers that hold units": (
        data(complex_of(makesOffer=[offer(1900, itemOffered=flat("A", 1)), offer(2500, itemOffered=flat("B", 2))])),
        BOTH,
    ),
    "data: a group's offers": (
        data(complex_of(offers=[offer(1900, itemOffered=flat("A", 1)), offer(2500, itemOffered=flat("B", 2))])),
        BOTH,
    ),
    "data: offers named for their size": (
        data(complex_of(offers=[offer(1900, name="1 Bedroom"), offer("2,500", name="Two Bedroom")])),
        BOTH,
    ),
    "data: an aggregate offer with offers": (
        data(
            complex_of(
                offers=node(
                    "AggregateOffer",
                    lowPrice=1900,
                    highPrice=2500,
                    offers=[offer(1900, itemOffered=flat("A", 1)), offer(2500, itemOffered=flat("B", 2))],
                )
            )
        ),
        BOTH,
    ),
    "data: a group's lowest price": (
        data(complex_of(offers=node("AggregateOffer", lowPrice=1400), containsPlace=[flat("B1", 2)])),
        [(2, None)],
    ),
    "data: a key that schema.org lacks": (data(complex_of(units=PAIR)), BOTH),
    "data: under a business": (data(node("RealEstateAgent", name="Elm Realty", containsPlace=PAIR)), BOTH),
    "data: a listing about a unit": (
        data(node("RealEstateListing", name="Bright corner home", about=flat("7", 2), offers=offer("$2,500/mo"))),
        [(2, 2500)],
    ),
    "data: a listing's main entity": (
        data(node("RealEstateListing", name="Bright corner home", mainEntity=flat("7", 2), offers=offer(2500))),
        [(2, 2500)],
    ),
    "data: a product": (
        data(
            node(
                "Product",
                name="Unit 7",
                offers=offer(2500),
                additionalProperty=[
                    node("PropertyValue", name="Bedrooms", value=2),
                    node("PropertyValue", name="Deposit", value=900),
                ],
            )
        ),
        [(2, 2500)],
    ),
    "data: rent as a property": (
        data(flat("7", 2, additionalProperty=[node("PropertyValue", name="Monthly rent", value=2500)])),
        [(2, 2500)],
    ),
    "data: an offer that points at a unit": (
        data(
            {
                "@graph": [
                    flat("A", 1, **{"@id": "#a"}),
                    flat("B", 2, **{"@id": "#b"}),
                    offer(2500, itemOffered={"@id": "#b"}),
                    offer(1900, itemOffered={"@id": "#a"}),
                ]
            }
        ),
        BOTH,
    ),
    "data: units that point at their group": (
        data({"@graph": [complex_of(**{"@id": "#e"}), *(unit | {"containedInPlace": {"@id": "#e"}} for unit in PAIR)]}),
        BOTH,
    ),
    "data: a deposit among the offers": (
        data(
            node("Apartment", name="7", numberOfBedrooms=2, offers=[offer(900, name="Security deposit"), offer(2500)])
        ),
        [(2, 2500)],
    ),
    "data: an offer to lease as an action": (
        data(
            flat(
                "7",
                2,
                potentialAction=node("RentAction", priceSpecification=node("UnitPriceSpecification", price=2500)),
            )
        ),
        [(2, None)],
    ),
    "data: by the week": (
        data(
            node(
                "Apartment",
                name="7",
                numberOfBedrooms=2,
                offers=node("Offer", priceSpecification=node("UnitPriceSpecification", price=700, unitCode="WEE")),
            )
        ),
        [(2, None)],
    ),
    "data: rooms, and a name that knows better": (
        data(node("Apartment", name="2 Bedroom Deluxe", numberOfRooms=4, offers=offer(2500))),
        [(2, 2500)],
    ),
    "data: rooms alone": (data(node("Apartment", name="B1", numberOfRooms=2, offers=offer(2500))), [(2, 2500)]),
    "data: no names": (
        data([node("Apartment", numberOfBedrooms=b, offers=offer(p)) for b, p in [*BOTH, (2, 2600)]]),
        [*BOTH, (2, 2600)],
    ),
    "data: the rent only in the text": (
        data([flat("Unit 4", 1), flat("Unit 9", 2)]) + lines("Unit 4: $1,900 a month", "Unit 9: $2,500 a month"),
        BOTH,
    ),
    "data: repeated in cards": (
        data(PAIR) + lines("<h2>A1</h2>", "1 bed", "$1,900", "<h2>B1</h2>", "2 beds", "$2,500"),
        BOTH,
    ),
    "data: repeated in a table under longer names": (
        data([flat("Elm Court - Aspen (1BR)", 1, 1900), flat("Elm Court - Beech (2BR)", 2, 2500)])
        + grid("Plan|Beds|Rent", "Aspen|1|$1,900", "Beech|2|$2,500"),
        BOTH,
    ),
    "table: no header cells": (grid("", "Unit|Bedrooms|Rent", "4|1|$1,900", "9|2|$2,500"), BOTH),
    "table: no header at all": (grid("", "Aspen|1 bed, 1 bath|$1,900", "Beech|2 bed, 2 bath|$2,500"), BOTH),
    "table: beds and baths in one": (grid("Apt|Bed/Bath|$/mo|Deposit", "4|1/1|1900|500", "9|2 / 2|2500|500"), BOTH),
    "table: the size in the name": (grid("Floor plan|From", "One Bedroom|$1,900", "Two Bedroom|$2,500"), BOTH),
    "table: rows that label": (
        grid("Unit|Sq ft|Rent", "One bedroom", "4|700|$1,900", "Two bedrooms", "9|990|$2,500"),
        BOTH,
    ),
    "table: one for each size": (
        lines("<h2>1 Bedroom</h2>")
        + grid("Unit|Price", "4|$1,900")
        + lines("<h2>2 Bedrooms</h2>")
        + grid("Unit|Price", "9|$2,500"),
        BOTH,
    ),
    "table: rent beside a total": (
        grid("Unit|Beds|Total monthly cost|Base rent|Monthly fees", "4|1|$1,990|$1,900|$90", "9|2|$2,590|$2,500|$90"),
        BOTH,
    ),
    "table: a deposit and no rent": (grid("Unit|Beds|Deposit", "9|2|$900"), [(2, None)]),
    "table: an old and a new rent": (grid("Unit|Beds|Was|Now", "9|2|$2,700|$2,500"), [(2, None)]),
    "table: a rent and a deposit in one cell": (grid("Unit|Beds|Rent", "9|2|$2,500 (deposit $900)"), [(2, 2500)]),
    "table: rent and deposit under one heading": (grid("Unit|Beds|Rent / Deposit", "9|2|$2,500 / $900"), [(2, 2500)]),
    "table: by the week": (grid("Unit|Beds|Rent per week", "9|2|$700"), [(2, None)]),
    "table: for each person": (grid("Unit|Beds|Rent per person", "9|2|$1,250"), [(2, None)]),
    "table: facts of one unit": (grid("", "Bedrooms|2", "Deposit|$900", "Rent|$2,500", "Pet rent|$40"), [(2, 2500)]),
    "table: averages": (lines("<h2>Average rents</h2>") + grid("Size|Rent", "1 bed|$1,900", "2 bed|$2,500"), []),
    "table: fees by size": (
        lines("<h2>Security deposits</h2>") + grid("Size|Amount", "1 bed|$500", "2 bed|$900"),
        [],
    ),
    "table: many communities": (
        grid(
            "Property|Address|BR|Rent",
            "Oak Row|1 Oak Rd, Reston, VA|1|$1,900",
            "Ash Park|2 Ash Rd, Herndon, VA|2|$2,500",
        ),
        BOTH,
    ),
    "list: one line each": (
        lines("Aspen — 1 BR / 1 BA — 700 sq ft — $1,900/mo", "Beech — 2 BR / 2 BA — 990 sq ft — $2,500/mo"),
        BOTH,
    ),
    "list: price first": (lines("$1,900 / 1br - 700ft2 - Cosy flat", "$2,500 / 2br - 990ft2 - Big flat"), BOTH),
    "list: with deposits": (
        lines("1 bed: $1,900 (deposit $500)", "2 bed: $2,500, $900 deposit, $50 application fee"),
        BOTH,
    ),
    "list: deposits by size": (lines("<h2>Deposits</h2>", "One bedroom: $500", "Two bedroom: $900"), []),
    "cards: price first": (lines("$1,900/mo", "1 bd | 1 ba", "Tour", "$2,500/mo", "2 bds | 2 ba", "Tour"), BOTH),
    "cards: a banner's price before them": (lines("From $1,400", "1 bed", "$1,900", "2 beds", "$2,500"), BOTH),
    "cards: a banner, and no price of their own": (
        lines("Studios from $1,400", "2 beds", "Call for pricing"),
        [(0, 1400), (2, None)],
    ),
    "cards: one has no price": (
        lines("Unit 4", "1 bed", "Unit 9", "2 beds", "$2,500", "Unit 11", "3 beds", "$3,100"),
        [(2, 2500), (3, 3100)],
    ),
    "cards: labels over values": (
        lines(
            "<h3>Aspen</h3>",
            "Beds",
            "1",
            "Rent",
            "$1,900",
            "Deposit",
            "$500",
            "<h3>Beech</h3>",
            "Beds",
            "2",
            "Rent",
            "$2,500",
            "Deposit",
            "$900",
        ),
        BOTH,
    ),
    "cards: values over labels": (
        lines(
            "<h3>Aspen</h3>",
            "1",
            "Bed",
            "$1,900",
            "Rent",
            "$500",
            "Deposit",
            "<h3>Beech</h3>",
            "2",
            "Beds",
            "$2,500",
            "Rent",
            "$900",
            "Deposit",
        ),
        BOTH,
    ),
    "cards: the price as a heading": (
        lines("<h3>Aspen</h3>", "1 bed", "<h4>$1,900</h4>", "<h3>Beech</h3>", "2 beds", "<h4>$2,500</h4>"),
        BOTH,
    ),
    "cards: the size as a subheading": (
        lines("<h3>Aspen</h3>", "<h4>1 Bed 1 Bath</h4>", "$1,900", "<h3>Beech</h3>", "<h4>2 Bed 2 Bath</h4>", "$2,500"),
        BOTH,
    ),
    "cards: the price before the heading": (
        lines(
            "$1,900",
            "<h3>Aspen</h3>",
            "1 bed",
            "$2,500",
            "<h3>Beech</h3>",
            "2 beds",
            "$3,100",
            "<h3>Cedar</h3>",
            "3 beds",
        ),
        [*BOTH, (3, 3100)],
    ),
    "cards: the size before the heading": (
        lines("1 bed", "<h3>Aspen</h3>", "$1,900", "2 beds", "<h3>Beech</h3>", "$2,500"),
        BOTH,
    ),
    "cards: a special": (
        lines("<h3>Beech</h3>", "2 beds", "Was $2,700, now $2,500", "$500 off your first month"),
        [(2, 2500)],
    ),
    "cards: no price, and a deposit": (lines("<h3>Beech</h3>", "2 beds, 990 sq ft", "Deposit: $900"), [(2, None)]),
    "cards: a bed and a den": (lines("<h3>Beech</h3>", "1 Bedroom + Den", "USD 1,900 per month"), [(1, 1900)]),
    "cards: a rent and a total": (
        lines(
            "Home 4",
            "Beds: 1",
            "Base rent $1,900",
            "Total price $1,990",
            "Home 9",
            "Beds: 2",
            "Base rent $2,500",
            "Total price $2,590",
        ),
        BOTH,
    ),
    "table: clipped headings": (
        grid("Apt.|Bedrms|Total rent|Rent/mo.", "4|One|$1,990|$1,900.00*", "9|Two|$2,590|$2,500.00"),
        BOTH,
    ),
    "table: many layouts of a cell": (
        grid("Unit|Layout|Monthly", "4|1x1|$1,900", "9|2B/2B|$2,500", "2|Jr. 1-BR|$1,700"),
        [*BOTH, (1, 1700)],
    ),
    "table: by the length of the lease": (
        grid("Unit|Beds|12-month lease|6-month lease", "9|2|$2,500|$2,800"),
        [(2, 2500)],
    ),
    "table: a section for each community": (
        lines("<h2>Oak Row</h2>")
        + grid("Unit|Beds|Rent", "4|1|$1,900")
        + lines("<h2>Ash Park</h2>")
        + grid("Unit|Beds|Rent", "4|1|$1,950"),
        [(1, 1900), (1, 1950)],
    ),
    "table: no names": (grid("Bedrooms|Rent", "1|$1,900", "2|$2,500", "2|$2,600"), [*BOTH, (2, 2600)]),
    "table: and a sentence that repeats it": (
        grid("Unit|Beds|Rent", "4|1|$1,900", "9|2|$2,500")
        + lines("One-bedrooms from $1,900 and two-bedrooms from $2,500."),
        BOTH,
    ),
    "table: and a banner that borrows": (
        grid("Unit|Beds|Rent", "1|Studio|$1,400", "9|2|$2,500") + lines("Two-bedroom living from $1,400!"),
        [(0, 1400), (2, 2500)],
    ),
    "list: labelled in one line": (
        lines(
            "Unit: 4 | Bedrooms: 1 | Bathrooms: 1 | Rent: $1,900 | Deposit: $500",
            "Unit: 9 | Bedrooms: 2 | Bathrooms: 2 | Rent: $2,500 | Deposit: $900",
        ),
        BOTH,
    ),
    "list: with commas": (
        lines(
            "Unit 4, 1 bedroom, 1 bath, 700 sq ft, $1,900 per month, available now",
            "Unit 9, 2 bedrooms, 2 baths, 990 sq ft, $2,500 per month, available May 1",
        ),
        BOTH,
    ),
    "list: with parking": (lines("Unit 9: 2 bed, $2,500/mo + $350/mo parking"), [(2, 2500)]),
    "cards: everything in the heading": (
        lines("<h3>1 Bed, $1,900/mo</h3>", "Sunny.", "<h3>2 Bed, $2,500/mo</h3>", "Roomy."),
        BOTH,
    ),
    "cards: a name and a size in the heading": (
        lines(
            "<h3>The Aspen (1 bed / 1 bath)</h3>",
            "Rent: $1,900",
            "<h3>Unit 9 – Two Bedroom</h3>",
            "Monthly rent: $2,500. Deposit: $900.",
        ),
        BOTH,
    ),
    "cards: a sentence under each name": (
        lines(
            "<h3>Aspen</h3>",
            "One bedroom, one bath, 700 square feet. $1,900 per month.",
            "<h3>Beech</h3>",
            "Two bedrooms, two baths, 990 square feet. $2,500 per month.",
        ),
        BOTH,
    ),
    "cards: two lease terms": (lines("<h3>Beech</h3>", "2 beds", "$2,500/mo", "Month-to-month: $2,900"), [(2, 2500)]),
    "cards: one in the middle has no price": (
        lines(
            "Aspen",
            "1 bed, 1 bath",
            "$1,900",
            "Beech",
            "2 beds, 1 bath",
            "Contact us",
            "Cedar",
            "2 beds, 2 baths",
            "$2,500",
        ),
        [*BOTH, (2, None)],
    ),
    "prose: a guess": (lines("A two-bedroom here goes for around $2,500."), []),
    "cards: a banner over cards priced alike": (
        lines("Rents from $1,400", "1 bed", "From $1,900", "2 beds", "From $2,500", "3 beds"),
        [],
    ),
    "prose: or": (lines("A two-bedroom is $2,500 a month, or $2,600 with a view."), [(2, 2500)]),
    "prose: one paragraph for all": (
        lines(
            "Unit 4 is a one-bedroom of 700 square feet. Rent is $1,900 a month. "
            "Unit 9 has two bedrooms and a balcony. It costs $2,500 a month. Parking is $80."
        ),
        BOTH,
    ),
    "prose: the price, then the size": (
        lines(
            "Unit 9 rents for $2,500 a month. It has two bedrooms and two baths. "
            "Unit 4 rents for $1,900. It has one bedroom."
        ),
        BOTH,
    ),
    "prose: a size with no price between two with one": (
        lines("The studio is $1,400 a month. The one-bedroom is leased. The two-bedroom is $2,500 a month."),
        [(0, 1400), (2, 2500)],
    ),
    "prose: a size with no price, then another unit's price": (
        lines("Our two-bedroom is fully leased. The penthouse rents for $4,000 a month."),
        [],
    ),
    "prose: while": (
        lines(
            "The one-bedroom rents for $1,900 per month, "
            "while the two-bedroom, which has a den, is $2,500 plus a $400 amenity fee."
        ),
        BOTH,
    ),
    "prose: including": (
        lines("The two-bedroom is $2,500 a month including water, trash and one parking space."),
        [(2, 2500)],
    ),
    "prose: offered with a discount": (
        lines("The two-bedroom is $2,500 a month with $500 off the first month."),
        [(2, 2500)],
    ),
    "prose: a studio's price for a building with larger homes": (
        lines("Rents start at $1,400 for studios. We also have two-bedroom homes, priced at $2,500."),
        [(0, 1400), (2, 2500)],
    ),
    "prose: a list": (
        lines("Studios go for $1,400, one-bedrooms for $1,900 and two-bedrooms for $2,500."),
        [(0, 1400), *BOTH],
    ),
    "prose: respectively": (lines("Our one- and two-bedroom homes rent for $1,900 and $2,500 respectively."), BOTH),
    "prose: a range from a price": (
        lines("We have studio, one- and two-bedroom apartments from $1,400 a month."),
        [(None, None)],
    ),
    "prose: a list of sizes from a price": (
        lines("Studio apartments, one-bedroom flats, and two-bedroom homes start at $1,400."),
        [],
    ),
    "prose: a price, then another subject": (
        lines("Rents start at $1,400 and two-bedroom homes are available now."),
        [],
    ),
    "cards: a banner, and a last card with no price": (
        lines("From $1,400", "<h3>Aspen</h3>", "1 bed", "$1,900", "<h3>Beech</h3>", "2 beds"),
        [(1, 1900)],
    ),
    "prose: the studio's price, later": (lines("Our two-bedroom homes are huge. Rents start at $1,400."), []),
    "prose: a studio's price and a size with none": (
        lines("Studios start from $1,400, and two-bedroom homes are also available; call for their prices."),
        [(0, 1400)],
    ),
    "prose: a size, then the studio's price": (
        lines("Two-bedroom homes have balconies, while studios start at $1,400 a month."),
        [(0, 1400)],
    ),
    "prose: two sentences": (
        lines("The Beech has two bedrooms and two baths. It rents for $2,500 a month, with a $900 deposit."),
        [(2, 2500)],
    ),
    "prose: two paragraphs": (
        lines(
            "Unit 9 is a lovely two-bedroom home with a view of the lake.",
            "Rent is $2,500 per month and parking is $80.",
        ),
        [(2, 2500)],
    ),
    "prose: in words": (lines("The two-bedroom is twenty-five hundred dollars a month."), [(2, 2500)]),
    "prose: dollars": (lines("A one-bedroom costs 1,900 dollars a month; a two-bedroom costs 2,500 dollars."), BOTH),
    "prose: no currency": (lines("Nice 2BR on the top floor, asking 2500/month."), [(2, 2500)]),
    "prose: a deposit first": (
        lines("After a deposit of $900, the two-bedroom is yours for $2,500 a month."),
        [(2, 2500)],
    ),
    "prose: a deposit alone": (lines("The security deposit for a two-bedroom apartment, due at signing, is $900."), []),
    "prose: a deposit by another name": (lines("Put down $900 to hold a two-bedroom today."), []),
    "prose: an increase": (lines("A two-bedroom costs $600 more than a one-bedroom."), []),
    "prose: reduced": (lines("The two-bedroom has been reduced from $2,700 to $2,500 a month."), [(2, 2500)]),
    "prose: used to be": (lines("In 2019 a two-bedroom here rented for $1,800."), []),
    "prose: an average": (lines("The average rent for a two-bedroom apartment in the area is $2,640 a month."), []),
    "prose: a rival": (
        lines("Our two-bedroom is $2,500 a month, compared with $2,900 at buildings nearby."),
        [(2, 2500)],
    ),
    "prose: a limit": (lines("Browse our two-bedroom apartments under $3,000."), []),
    "prose: an income": (lines("To rent a two-bedroom, your household must make $7,500 a month."), []),
    "prose: two of a size": (
        lines("We have two two-bedroom homes: Unit 9 at $2,500 and Unit 11 at $2,600."),
        [(2, 2500), (2, 2600)],
    ),
    "prose: another of the size": (
        lines("Unit 9, a two-bedroom, is $2,500. Unit 4 is smaller, and is $1,900."),
        [(2, 2500)],
    ),
    "prose: a second bedroom": (
        lines("This two-bedroom rents for $2,500 a month, and one bedroom faces the lake."),
        [(2, 2500)],
    ),
    "prose: a studio that is no home": (
        lines("The two-bedroom, next to our yoga studio, is $2,500 a month."),
        [(2, 2500)],
    ),
    "prose: under headings": (
        lines(
            "<h2>One-bedroom homes</h2>",
            "These sunny homes rent for $1,900 a month. The deposit is $500.",
            "<h2>Two-bedroom homes</h2>",
            "Expect more room here, at $2,500 a month.",
        ),
        BOTH,
    ),
}
