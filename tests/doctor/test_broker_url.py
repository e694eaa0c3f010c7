import pytest

from graftwork.doctor import examine
from tests.agent.conftest import configure
from tests.conftest import embedded_only


@embedded_only
@pytest.mark.parametrize(
    "url",
    [
        "redis://:a[planted]b@127.0.0.1:1",
        "redis://planted:x/y@127.0.0.1:1",
        "redis://planted#x@127.0.0.1:1",
        "redis://:planted\u2100@127.0.0.1:1",
        "amqp://guest:planted@127.0.0.1:1",
    ],
)
def test_a_malformed_broker_fails_and_no_part_of_its_password_is_shown(engine, url):
    configure(engine, f'broker = "{url}"')
    vars(engine.settings).pop("general", None)
    [finding] = examine(engine, ["transport_security"])["findings"]
    assert (finding["status"], finding["detail"]) == ("fail", "it is not a redis:// or rediss:// URL")
    assert "planted" not in str(finding)
