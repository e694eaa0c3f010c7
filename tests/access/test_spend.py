import subprocess
import sys

import pytest

from graftwork.access import spend
from graftwork.core import clock
from graftwork.core.actor import ActorContext
from graftwork.errors import Denied, UsageError
from tests.conftest import embedded_only

SPENDER = """
import sys
from tests.engines import open_engine
from graftwork.access import spend
engine, paid = open_engine(sys.argv[1]), 0
try:
    while True:
        with spend.charge(engine, 0.01, "judge"):
            paid += 1
except spend.BudgetSpent:
    print(paid)
"""


def test_the_estimate_is_reserved_and_the_real_cost_settled(engine):
    with spend.charge(engine, 0.75, "judge") as charge:
        with pytest.raises(spend.BudgetSpent, match="daily_usd"), spend.charge(engine, 0.5, "plan"):
            pass
        charge.usd = 0.25
    with spend.charge(engine, 0.5, "plan"):
        pass
    assert spend.by_purpose(engine) == {"judge": 0.25, "plan": 0.5}


def test_processes_share_one_dollar(location, store):
    spenders = [subprocess.Popen([sys.executable, "-c", SPENDER, location], stdout=subprocess.PIPE) for _ in range(3)]
    assert sum(int(spender.communicate()[0]) for spender in spenders) == 100


@embedded_only
def test_a_call_that_fails_stays_charged_until_the_next_day(engine, monkeypatch):
    with pytest.raises(TimeoutError), spend.charge(engine, 0.5, "judge"):
        raise TimeoutError
    assert spend.today(engine) == 0.5
    monkeypatch.setattr(clock, "now", lambda: "2099-01-01T00:00:00Z")
    assert spend.today(engine) == 0


@embedded_only
def test_spending_needs_the_right(engine):
    with pytest.raises(Denied), spend.charge(engine.acting_as(ActorContext("a", frozenset({"read"}))), 0, "judge"):
        pass
    assert spend.today(engine) == 0
    assert not engine.has_store


@embedded_only
@pytest.mark.parametrize("limit", ["nan", "-1"])
def test_a_budget_must_be_an_amount(engine, monkeypatch, limit):
    monkeypatch.setenv("GRAFTWORK_BUDGET_DAILY_USD", limit)
    with pytest.raises(UsageError), spend.charge(engine, 5, "judge"):
        pass
