"""The brains that come with guard3d. In each state, the first rule that matches wins."""

from guard3d.decide.brain import Brain
from guard3d.decide.rows import Rule, State
from guard3d.mind import Go, Pace

CLASSIC = Brain(
    name="classic",
    states=[
        State("patrol", go=Go.ROUTE, pace=Pace.WALK),
        State("chase", go=Go.TARGET, pace=Pace.RUN, alarmed=True),
        State("attack", go=Go.ATTACK, pace=Pace.RUN, alarmed=True),
        State("return", go=Go.HOME, pace=Pace.WALK),
    ],
    rules=[
        Rule("patrol", "sees", "chase"),
        Rule("patrol", "hears", "chase"),
        Rule("patrol", "feels or tipped_off", "chase"),
        Rule("chase", "in_reach", "attack"),
        Rule("chase", "gave_up", "return"),
        Rule("attack", "not in_reach", "chase"),
        Rule("return", "sees", "chase"),
        Rule("return", "hears", "chase"),
        Rule("return", "feels or tipped_off", "chase"),
        Rule("return", "arrived", "patrol"),
        Rule("return", "no_path", "patrol"),
    ],
)

# The meter drains slowly, so each rule that reads it also asks for news: an old fright starts nothing.
_ALARM = "sees and alarmed or told or feels"
_LEAD = "(sees or tipped_off) and curious or hears"
_GLIMPSE = "(sees or tipped_off) and suspicious"

STEALTH = Brain(
    name="stealth",
    hearing="path",
    notices_clues=True,
    closes_doors=True,
    states=[
        State("patrol", go=Go.ROUTE, pace=Pace.WALK, sweeps=True),
        State("suspicious", go=Go.FACE),
        State("investigate", go=Go.TARGET, pace=Pace.WALK, sweeps=True),
        State("chase", go=Go.TARGET, pace=Pace.RUN, alarmed=True, shouts=True),
        State("attack", go=Go.ATTACK, pace=Pace.RUN, alarmed=True, shouts=True),
        State("search", go=Go.SEARCH, pace=Pace.JOG, alarmed=True, sweeps=True),
        State("return", go=Go.HOME, pace=Pace.WALK),
    ],
    rules=[
        Rule("patrol", _ALARM, "chase"),
        Rule("patrol", _LEAD, "investigate"),
        Rule("patrol", _GLIMPSE, "suspicious"),
        Rule("suspicious", _ALARM, "chase"),
        Rule("suspicious", _LEAD, "investigate"),
        Rule("suspicious", "gave_up", "patrol"),
        Rule("investigate", _ALARM, "chase"),
        Rule("investigate", "fooled and (looked_round or search_over)", "search"),
        Rule("investigate", "looked_round or search_over", "return"),
        Rule("chase", "in_reach", "attack"),
        Rule("chase", "gave_up or (arrived or no_path) and not (sees or feels or hears or told)", "search"),
        Rule("attack", "not in_reach", "chase"),
        Rule("search", f"{_ALARM} or hears or tipped_off and curious", "chase"),
        Rule("search", "search_over", "return"),
        Rule("return", _ALARM, "chase"),
        Rule("return", _LEAD, "investigate"),
        Rule("return", _GLIMPSE, "suspicious"),
        Rule("return", "arrived or no_path", "patrol"),
    ],
)

# A security camera sees and calls, and does nothing else.
CAMERA = Brain(
    name="camera",
    states=[
        State("scan", sweeps=True),
        State("suspicious", go=Go.FACE),
        State("alarm", go=Go.FACE, alarmed=True, shouts=True),
    ],
    rules=[
        Rule("*", "sees and alarmed", "alarm"),
        Rule("scan", "sees and suspicious", "suspicious"),
        Rule("*", "gave_up", "scan"),
    ],
)

# A civilian goes about its business, whatever happens.
CIVILIAN = Brain(name="civilian", states=[State("routine", go=Go.ROUTE)], rules=[])

BRAINS = {brain.name: brain for brain in (CLASSIC, STEALTH, CIVILIAN)}
