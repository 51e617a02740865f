"""The parts of the default method, `pnr`. The benchmark switches them off one at a time."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    theta: float = 0.6  # how much of a rank comes from the graph
    beta: float = -0.1  # the weight of edges between A and B
    query_floor: float = 0.1  # the prior of a sentence that shares no word with the query
    position_decay: float = 0.5  # the prior falls as (1 + position) to this power
    dated_boost: float = 2.0  # for a sentence that names a day, as reports of events do
    revision_boost: float = 1.3  # for a sentence that changes a published fact
    least_fit: float = 0.65  # the chance of being fit to send that a sentence needs
    trim: bool = True  # clean the articles
    glance: bool = True  # leave the hopeless sentences unread
    standalone: bool = True  # judge the sentences
    main_event: bool = True
    boilerplate: bool = True
    memory: bool = True
    coverage: bool = True


DEFAULT_RECIPE = Recipe()
