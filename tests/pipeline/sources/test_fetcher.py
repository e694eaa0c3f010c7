import gzip
import itertools
import socket
import ssl
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ed25519
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from graftwork.errors import SourceError, TransientError
from graftwork.pipeline.sources import network
from graftwork.pipeline.sources.fetcher import fetch
from tests.engines import open_engine
from tests.pipeline.sources.samples import REMOTE, counts, item, only, prose, rss, take, why
from tests.web_server import Reply, WebServer, html_page, in_turn, redirect


@pytest.fixture
def outside(monkeypatch):
    """A server that counts as public, under the name public.test. Every other name leads to 127.0.0.1."""
    is_public = network.is_public
    monkeypatch.setattr(network, "is_public", lambda address: address == "127.0.0.2" or is_public(address))
    monkeypatch.setattr(network, "resolve", lambda host, port: ["127.0.0.2" if host == "public.test" else "127.0.0.1"])
    with WebServer("127.0.0.2") as server:
        server.base = f"http://public.test:{server.server_port}"
        yield server


def test_which_addresses_are_public():
    private = (
        "127.0.0.1 10.1.2.3 172.16.0.9 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 ::1 :: fe80::1 fd00::1"
    )
    disguised = "::ffff:127.0.0.1 64:ff9b::a00:1 2002:a00:1:: ::a00:1 fec0::1"
    assert [address for address in f"{private} {disguised}".split() if network.is_public(address)] == []
    assert all(map(network.is_public, ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::5db8:d822"]))


def test_only_the_operator_reaches_a_private_address(engine, web):
    web.routes["/"] = "inside"
    assert fetch(engine, web.url()).body == b"inside"
    for attempt in (
        lambda: fetch(engine, web.url(), discovered=True),
        lambda: fetch(engine.acting_as(REMOTE), web.url()),
        lambda: fetch(engine.acting_as(REMOTE), web.url(), discovered=True, via=web.host),
    ):
        with pytest.raises(SourceError, match="private address"):
            attempt()
    assert len(web.requests) == 1
    assert fetch(engine.acting_as(REMOTE), web.url(), service=True).body == b"inside"


def test_a_redirect_or_a_name_cannot_lead_to_a_private_address(engine, web, outside):
    outside.routes |= {"/": "fine", "/hop": redirect(web.url()), "/named": redirect(f"http://a.test:{web.server_port}")}
    assert fetch(engine.acting_as(REMOTE), outside.url(), discovered=True).body == b"fine"
    for path in "/hop", "/named":
        with pytest.raises(SourceError, match="private address"):
            fetch(engine, outside.url(path))
    assert web.requests == []


def test_the_address_that_was_checked_is_the_one_connected_to(engine, outside, monkeypatch):
    answers = iter([["127.0.0.2"]])
    monkeypatch.setattr(network, "resolve", lambda host, port: next(answers, ["127.0.0.1"]))
    outside.routes["/"] = Reply("fine", headers={"Connection": "close"})
    assert fetch(engine.acting_as(REMOTE), outside.url()).body == b"fine"
    with pytest.raises(SourceError, match="private address"):
        fetch(engine.acting_as(REMOTE), outside.url())


def test_links_may_be_private_only_on_the_host_that_was_typed(engine, web):
    with WebServer() as other:
        other.routes["*"] = web.routes["/own"] = html_page("Page", prose(1))
        web.routes["/feed"] = rss(item("Own", web.url("/own"), "…"), item("Other", other.url("/page"), "A teaser"))
        report = take(engine, web.url("/feed"))
    assert (len(web.asked("/own")), other.requests) == (1, [])
    assert "private address" in report["notes"][0]


def test_the_settings_can_open_a_private_host(engine, web, monkeypatch):
    monkeypatch.setenv("GRAFTWORK_WEB_PRIVATE_HOSTS", web.host)
    web.routes["/"] = "inside"
    assert fetch(engine.acting_as(REMOTE), web.url(), discovered=True).body == b"inside"


def test_a_redirect_cannot_lead_to_a_file_or_go_on_for_ever(engine, web, tmp_path):
    web.routes |= {"/file": redirect((tmp_path / "notes.txt").as_uri()), "/loop": redirect("/loop")}
    assert "not an http or https address" in why(take(engine, web.url("/file")))
    assert "redirects more than 10 times" in why(take(engine, web.url("/loop")))


def test_credentials_stay_with_their_host_and_out_of_the_store(engine, web, outside):
    web.routes |= {"/away": redirect(outside.url()), "/page": html_page("Page", prose(1))}
    outside.routes["/"] = "there"
    fetch(engine, web.url("/away"), headers={"Authorization": "Bearer invented"})
    assert [r.headers["Authorization"] for r in (*web.requests, *outside.requests)] == ["Bearer invented", None]
    take(engine, f"http://user:invented@{web.host}/page")
    assert web.requests[-1].headers["Authorization"] == "Basic dXNlcjppbnZlbnRlZA=="
    assert "invented" not in str(only(engine))


def test_robots_txt_binds_only_what_was_discovered(engine, web):
    web.routes |= {"/robots.txt": "User-agent: graftwork\nDisallow: /closed", "*": "text", "/hop": redirect("/closed")}
    assert fetch(engine, web.url("/closed")).body == b"text"
    assert fetch(engine, web.url("/open"), discovered=True, via=web.host).body == b"text"
    for path in "/closed", "/hop":
        with pytest.raises(SourceError, match=r"robots\.txt forbids"):
            fetch(engine, web.url(path), discovered=True, via=web.host)
    assert (len(web.asked("/robots.txt")), len(web.asked("/closed"))) == (1, 1)


def test_a_failing_robots_txt_allows_nothing_for_now(engine, web):
    web.routes |= {"/robots.txt": in_turn(Reply(status=500), Reply(status=404)), "/": "text"}
    with pytest.raises(TransientError, match=r"robots\.txt answered 500"):
        fetch(engine, web.url(), discovered=True, via=web.host)
    assert fetch(engine, web.url(), discovered=True, via=web.host).body == b"text"


def test_two_workers_share_the_turns_at_a_host(engine, store, location, web):
    web.routes["/"] = "text"
    store.put("cache", {"kind:made": "feed"})  # until its first write, there is no store for another process to find
    other, start = open_engine(location), time.time()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda worker: fetch(worker, web.url(), pause=0.1), [engine, other] * 2))
    other.close()
    times = sorted(request.time - start for request in web.requests)
    assert [at for turn, at in enumerate(times) if at < 0.1 * turn] == []


def test_a_short_retry_after_is_waited_for_and_a_long_one_holds_for_every_worker(engine, store, location, web):
    web.routes["/soon"] = in_turn(Reply(status=503, headers={"Retry-After": "0"}), "text")
    web.routes["/later"] = Reply(status=429, headers={"Retry-After": "600"})
    assert fetch(engine, web.url("/soon")).body == b"text"
    with pytest.raises(TransientError, match="429") as refusal:
        fetch(engine, web.url("/later"))
    assert refusal.value.retry_after == 600
    other = open_engine(location)
    with pytest.raises(TransientError, match="asked for a pause"):
        fetch(other, web.url("/soon"))
    other.close()
    assert len(web.requests) == 3


def test_errors_say_whether_another_try_may_help(engine, web):
    web.routes |= {"/broken": Reply(status=500), "/cut": Reply(iter([b"half"]), headers={"Content-Length": "99"})}
    with pytest.raises(SourceError, match="404 Not Found"):
        fetch(engine, web.url("/missing"))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for url in web.url("/broken"), web.url("/cut"), f"http://127.0.0.1:{closed.getsockname()[1]}/":
            with pytest.raises(TransientError):
                fetch(engine, url)


def test_an_endless_or_expanding_answer_is_refused(engine, web, monkeypatch):
    monkeypatch.setenv("GRAFTWORK_WEB_MEGABYTES", "1")
    bomb = gzip.compress(bytes(20 << 20))
    web.routes["/endless"] = Reply(itertools.repeat(b"x" * 65536))
    web.routes |= {"/bomb": Reply(bomb, headers={"Content-Encoding": "gzip"}), "/bomb.xml.gz": bomb}
    for path in web.routes:
        assert "larger than 1 MB" in why(take(engine, web.url(path)))


def test_an_answer_that_drips_is_given_up(engine, web, monkeypatch):
    monkeypatch.setenv("GRAFTWORK_WEB_TIMEOUT", "0.3")
    web.routes["/"] = Reply(time.sleep(0.02) or b"x" for _ in itertools.count())
    with pytest.raises(TransientError, match=r"did not finish answering in 0\.3 s"):
        fetch(engine, web.url())


def test_a_compressed_answer_is_unpacked(engine, web):
    web.routes["/"] = Reply(gzip.compress(b"one ") + gzip.compress(b"two"), headers={"Content-Encoding": "gzip"})
    assert fetch(engine, web.url()).body == b"one two"


def test_https_needs_a_certificate_that_is_trusted(engine, tmp_path, monkeypatch):
    key, name = ed25519.Ed25519PrivateKey.generate(), x509.Name.from_rfc4514_string("CN=invented")
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, datetime(2000, 1, 1), datetime(2100, 1, 1))
    signed = builder.add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), False).sign(
        key, None
    )
    pem = tmp_path / "server.pem"
    pem.write_bytes(
        signed.public_bytes(Encoding.PEM) + key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    )
    (tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(pem)
    with WebServer(tls=tls) as server:
        server.routes["/"] = "text"
        with pytest.raises(SourceError, match=r"certificate of .* is not trusted"):
            fetch(engine, server.url())
        monkeypatch.setenv("SSL_CERT_FILE", str(pem))
        assert fetch(open_engine(tmp_path / "other"), server.url()).body == b"text"


def test_the_proxy_comes_from_the_environment_and_is_no_way_round_the_guard(engine, web, outside, monkeypatch):
    monkeypatch.setenv("http_proxy", web.url())
    monkeypatch.setenv("no_proxy", "")
    web.routes["*"] = html_page("Proxied", prose(1))
    assert counts(take(engine.acting_as(REMOTE), outside.url("/page"))) == {"added": 1}
    assert "private address" in why(take(engine.acting_as(REMOTE), "http://inner.test/page"))
    assert ([request.target for request in web.requests], outside.requests) == ([outside.url("/page")], [])
