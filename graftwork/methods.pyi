# Generated: python -m graftwork.methods > graftwork/methods.pyi
from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar

from graftwork.core.engine import EngineHolder
from graftwork.core.tool import Tool
from graftwork.tools.activity import activity
from graftwork.tools.agents import agents
from graftwork.tools.assess import assess
from graftwork.tools.backlog import backlog
from graftwork.tools.browse_x_post import browse_x_post
from graftwork.tools.classify import classify
from graftwork.tools.code_context import code_context
from graftwork.tools.compare import compare
from graftwork.tools.digest import digest
from graftwork.tools.enqueue import enqueue
from graftwork.tools.evolve import evolve
from graftwork.tools.find_nodes_by_name import find_nodes_by_name
from graftwork.tools.forget import forget
from graftwork.tools.get_neighbors_by_node_id import get_neighbors_by_node_id
from graftwork.tools.get_node_details import get_node_details
from graftwork.tools.graph_analyze import graph_analyze
from graftwork.tools.graph_ingest import graph_ingest
from graftwork.tools.graph_orchestrate import graph_orchestrate
from graftwork.tools.graph_query import graph_query
from graftwork.tools.graph_search import graph_search
from graftwork.tools.graph_write import graph_write
from graftwork.tools.hybrid_search_tool import hybrid_search_tool
from graftwork.tools.ideas import ideas
from graftwork.tools.impact import impact
from graftwork.tools.implement import implement
from graftwork.tools.inbox import inbox
from graftwork.tools.ingest import ingest
from graftwork.tools.init import init
from graftwork.tools.interests import interests
from graftwork.tools.jobs import jobs
from graftwork.tools.knowledge_graph_tool import knowledge_graph_tool
from graftwork.tools.list_available_graphs import list_available_graphs
from graftwork.tools.locate import locate
from graftwork.tools.memory_search_tool import memory_search_tool
from graftwork.tools.memory_stats_tool import memory_stats_tool
from graftwork.tools.memory_store_tool import memory_store_tool
from graftwork.tools.pack import pack
from graftwork.tools.reindex import reindex
from graftwork.tools.restore import restore
from graftwork.tools.review import review
from graftwork.tools.search_in_surroundings import search_in_surroundings
from graftwork.tools.security_scan import security_scan
from graftwork.tools.semantic_search_tool import semantic_search_tool
from graftwork.tools.show import show
from graftwork.tools.skipped import skipped
from graftwork.tools.status import status
from graftwork.tools.triage import triage
from graftwork.tools.watch import watch
from graftwork.tools.watch_suggest import watch_suggest
from graftwork.tools.workflow import workflow
from graftwork.tools.x_search import x_search

_P = ParamSpec("_P")
_R = TypeVar("_R")

def _method(tool: Tool[_P, _R]) -> Callable[Concatenate[EngineHolder, _P], _R]: ...
def stub() -> str: ...

class Methods(EngineHolder):
    activity = _method(activity)
    agents = _method(agents)
    assess = _method(assess)
    backlog = _method(backlog)
    browse_x_post = _method(browse_x_post)
    classify = _method(classify)
    code_context = _method(code_context)
    compare = _method(compare)
    digest = _method(digest)
    enqueue = _method(enqueue)
    evolve = _method(evolve)
    find_nodes_by_name = _method(find_nodes_by_name)
    forget = _method(forget)
    get_neighbors_by_node_id = _method(get_neighbors_by_node_id)
    get_node_details = _method(get_node_details)
    graph_analyze = _method(graph_analyze)
    graph_ingest = _method(graph_ingest)
    graph_orchestrate = _method(graph_orchestrate)
    graph_query = _method(graph_query)
    graph_search = _method(graph_search)
    graph_write = _method(graph_write)
    hybrid_search_tool = _method(hybrid_search_tool)
    ideas = _method(ideas)
    impact = _method(impact)
    implement = _method(implement)
    inbox = _method(inbox)
    ingest = _method(ingest)
    init = _method(init)
    interests = _method(interests)
    jobs = _method(jobs)
    knowledge_graph_tool = _method(knowledge_graph_tool)
    list_available_graphs = _method(list_available_graphs)
    locate = _method(locate)
    memory_search_tool = _method(memory_search_tool)
    memory_stats_tool = _method(memory_stats_tool)
    memory_store_tool = _method(memory_store_tool)
    pack = _method(pack)
    reindex = _method(reindex)
    restore = _method(restore)
    review = _method(review)
    search_in_surroundings = _method(search_in_surroundings)
    security_scan = _method(security_scan)
    semantic_search_tool = _method(semantic_search_tool)
    show = _method(show)
    skipped = _method(skipped)
    status = _method(status)
    triage = _method(triage)
    watch = _method(watch)
    watch_suggest = _method(watch_suggest)
    workflow = _method(workflow)
    x_search = _method(x_search)
