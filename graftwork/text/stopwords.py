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

_FOREIGN = """
aber auch auf aus bei das dass dem den der die ein eine einem einen einer für ich ist mit nach nicht oder sich sie sind
über um und von werden wird zu zum zur avec ce cette dans du elle est et il le les mais nous pas pour qui sont sur une
vous como con del el en es esta este las los más para pero por que se su un una y ao da dos em não uma che della di gli
è de la
"""
FOREIGN_STOPWORDS = frozenset(_FOREIGN.split())
"""Of German, French, Spanish, Portuguese and Italian, less those that are also terms of computing."""

_FILLERS = """
ago allows anymore anyway apart asks avoids away begins brings came comes finds gave gonna happens helps keep
keeps kept knew know knows later lets maybe meanwhile need needed needs nothing everything ok okay please said say says
seem seems soon sooner take takes taking tell tells think together took twice want wanted wants went yes
"""
FILLERS = frozenset(_FILLERS.split())
"""Words that are searched for like any other, but are no part of a concept."""

_GENERIC = """
ability account advantage amazing amount anybody application approach area article aspect author awesome bad basis
benefit best better big bit case challenge change code coding comment conclusion content context cool course data day
detail developer development difference easy effect effort end everybody everyone everything example experience
experiment fact factor feature feel feeling finding first folk form friend fun future goal good great guy half hard help
hour idea impact importance important improvement information interesting issue item job kind last level life line link
lol look lot love man matter method minute moment month morning need new news next nice night nobody nothing number
omg paper part people percent person place point post problem process program programmer programming project proposal
purpose question reason research result review role rt second set situation software solution someone sort state step
story study stuff support system team technique term text thank thing thought time tip today tomorrow tonight tool topic
trick two three four five ten type user value version view way week weekend word work world wow year yesterday
"""
GENERIC = frozenset(_GENERIC.split())
"""Words, in the singular, that are no concept by themselves."""

_BOILERPLATE = """
blog bug changelog chore company configuration contact contributor copyright default docs documentation download fix
free full funding guide homepage install installation licence license location major minor newsletter office open patch
policy price pricing privacy readme release remote setting size source sponsor status subscription update website
"""
BOILERPLATE = frozenset(_BOILERPLATE.split())
"""Words, in the singular, of the headings and small print that pages have whatever their subject."""

_PRAISE = """
beautiful blazing complete comprehensive convenient easy efficient elegant extensible fast flexible friendly
full-featured high-level high-performance intelligent lightweight minimal minimalist modern next-generation opinionated
powerful quick real-world reliable rich robust simple small tiny unopinionated user-friendly various
"""
PRAISE = frozenset(_PRAISE.split())
"""What products call themselves."""
