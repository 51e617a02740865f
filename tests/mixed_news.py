"""An invented week in which several stories run side by side."""

BRIDGE = [
    "Dunmere council closed the swing bridge over the Arlen on Monday after crews found cracks.",
    "Cracks in a girder have forced Dunmere council to shut the Arlen swing bridge to all traffic.",
    "Drivers in Dunmere face a detour because the cracked swing bridge over the Arlen is shut.",
]
BRIDGE_LATER = [
    "Engineers began welding the cracked girder of the Dunmere swing bridge on Tuesday morning.",
    "Dunmere council has hired a ferry to cross the Arlen while the cracked swing bridge is shut.",
]
STRIKE = [
    "Nurses at Kessick General Hospital began a strike over night pay on Monday, their union said.",
    "A strike by nurses over pay has cancelled operations at Kessick General Hospital this week.",
]
STRIKE_LATER = [
    "Kessick General Hospital offered its striking nurses a higher rate of night pay on Tuesday."
]
COMET = ["An amateur astronomer in Tolvern has discovered a comet with a garden telescope."]
CHEESE = ["A dairy in Orrin has won the national prize for its smoked goat cheese this year."]
# Two stories, until the third lot shows them to be one.
OUTAGE = "A power failure stopped every tram in Tolvern during the morning rush hour on Monday."
BLAZE = "Firefighters put out a blaze at the Harrowgate substation early on Monday."
BLAZE_AND_OUTAGE = [
    "The Harrowgate substation blaze caused the power failure that stopped every Tolvern tram.",
    "Tolvern trams stopped in the rush hour as a blaze cut power at Harrowgate substation.",
    "Firefighters say a blaze at Harrowgate substation led to the Tolvern tram power failure.",
]


def quake(town, province, magnitude, dead):
    return [
        f"A magnitude {magnitude} earthquake struck {town} in {province} province on Monday, "
        f"killing {dead} people, officials said.",
        f"Rescuers searched collapsed houses in {town} after a magnitude {magnitude} earthquake "
        f"shook {province} province.",
        f"The earthquake in {province} province has cut the road to {town} and damaged hundreds "
        "of houses.",
    ]


def reports(texts, day=2, *, name, topic="world"):
    """Each from another outlet."""
    return [
        {
            "topic": topic,
            "id": f"{name}-{day}-{number}",
            "published": f"2026-03-{day:02}T12:00:00Z",
            "source": f"Outlet {number}",
            "url": f"https://outlet-{number}.example/{name}-{day}",
            "text": text,
        }
        for number, text in enumerate(texts)
    ]


MONDAY = [
    *reports(COMET, name="comet"),
    *reports(STRIKE, name="strike"),
    *reports(BRIDGE, name="bridge"),
]
TUESDAY = [
    *reports(STRIKE_LATER, 3, name="strike"),
    *reports(BRIDGE_LATER, 3, name="bridge"),
    *reports(CHEESE, 3, name="cheese"),
]
