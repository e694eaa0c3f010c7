"""English words that carry no topic."""

_WORDS = """
a about above across after again against all almost along already also although always am among an and another any
anyone anything are aren around as at be became because become becomes been before being below between both but by can
cannot could couldn did didn do does doesn doing don done down during each either else enough especially etc even ever
every few for from further get gets getting give given gives go goes going got had hadn has hasn have haven having he
hence her here hers him his how however i if in instead into is isn it its itself just least less let like ll made make
makes making many may me might more most much must my neither never no nor not now of off often on once one only onto or
other others our out over own per perhaps quite rather re really s same see several shall she should shouldn since so
some something still such t than that the their them themselves then there therefore these they this those though
through thus to too toward towards under unless until up upon us use used uses using ve very via was wasn we well were
weren what when where whereas whether which while who whom whose why will with within without won would wouldn yet you
your
"""
STOPWORDS = frozenset(_WORDS.split())
