"""JWTs from a loopback issuer that has its own certificate authority."""

import json
import ssl
import threading
import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address

import jwt
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from graftwork.errors import UsageError
from graftwork.server import tokens
from tests.conftest import embedded_only

pytestmark = embedded_only
PEM = serialization.Encoding.PEM


def new_key():
    return ec.generate_private_key(ec.SECP256R1())


def certificate(name, key, signer_name, signer, *extensions):
    now = datetime.now(UTC)
    subject, issuer = (x509.Name.from_rfc4514_string(f"CN={text}") for text in (name, signer_name))
    builder = x509.CertificateBuilder(
        issuer, subject, key.public_key(), x509.random_serial_number(), now - timedelta(1), now + timedelta(1)
    )
    for extension in extensions:
        builder = builder.add_extension(extension, critical=isinstance(extension, x509.BasicConstraints))
    builder = builder.add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), False)
    builder = builder.add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key()), False)
    return builder.sign(signer, hashes.SHA256()).public_bytes(PEM)


def authority(path):
    key, signs_certificates = new_key(), x509.KeyUsage(*[False] * 5, True, True, False, False)
    path.write_bytes(certificate("Test CA", key, "Test CA", key, x509.BasicConstraints(True, 0), signs_certificates))
    return key


@dataclass
class Issuer:
    key: ec.EllipticCurvePrivateKey
    settings: dict

    def token(self, key=None, algorithm="ES256", kid="one", **changes):
        claims = {"iss": self.settings["jwt_issuer"], "aud": "graftwork", "sub": "svc", "exp": time.time() + 600}
        claims |= {"tenant": "acme", "scope": "openid read"} | changes
        signer = None if algorithm == "none" else key or self.key
        return jwt.encode({k: v for k, v in claims.items() if v is not None}, signer, algorithm, {"kid": kid})


@pytest.fixture
def issuer(tmp_path):
    signing, own = new_key(), new_key()
    address = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    private = own.private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (tmp_path / "tls.pem").write_bytes(
        certificate("issuer", own, "Test CA", authority(tmp_path / "ca.pem"), address) + private
    )
    keys = {"keys": [jwt.algorithms.ECAlgorithm.to_jwk(signing.public_key(), as_dict=True) | {"kid": "one"}]}

    class Keys(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(keys).encode())

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "tls.pem")
    with ThreadingHTTPServer(("127.0.0.1", 0), Keys) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"https://127.0.0.1:{server.server_port}"
        settings = {"jwt_issuer": url, "jwt_jwks_url": f"{url}/keys", "jwt_audience": "graftwork"}
        yield Issuer(signing, settings | {"jwt_ca_file": str(tmp_path / "ca.pem"), "policy_tenant": "acme"})
        server.shutdown()


def test_a_good_token_has_the_rights_of_its_scope(serve, issuer):
    served = serve(**issuer.settings)
    assert served.call("status", issuer.token()).status_code == 200
    assert served.call("MemoryStoreTool", issuer.token(), content="x").status_code == 403
    assert served.call("MemoryStoreTool", issuer.token(scope=["read", "write"]), content="x").status_code == 200
    assert served.call("status", issuer.token(scope=None)).status_code == 403
    assert served.call("status").status_code == 200


def test_a_bad_token_is_refused_with_the_cause(serve, issuer):
    served = serve(**issuer.settings)
    for token, status, cause in [
        (issuer.token(exp=time.time() - 120), 401, "expired"),
        (issuer.token(exp=None), 401, "exp"),
        (issuer.token(aud="billing"), 401, "Audience"),
        (issuer.token(iss="https://other.example"), 401, "issuer"),
        (issuer.token(key=new_key()), 401, "Signature"),
        (issuer.token(kid="two"), 401, "signing key"),
        (issuer.token(algorithm="none"), 401, "alg"),
        (issuer.token(key="a shared secret that is long enough", algorithm="HS256"), 401, "alg"),
        ("not.a.jwt", 401, "refused"),
        (issuer.token(tenant="globex"), 403, "tenant"),
        (issuer.token(tenant=None), 403, "tenant"),
    ]:
        for path in "/v1/agent/tools/status", "/mcp":
            response = served.client.post(path, headers={"Authorization": f"Bearer {token}"})
            assert (response.status_code, cause in response.json()["error"]["message"]) == (status, True), response.text


def test_keys_behind_an_untrusted_certificate_admit_nobody(serve, issuer, tmp_path, caplog):
    authority(tmp_path / "other.pem")
    served = serve(**issuer.settings | {"jwt_ca_file": str(tmp_path / "other.pem")})
    assert served.call("status", issuer.token()).status_code == 503
    assert "CERTIFICATE_VERIFY_FAILED" in caplog.text


def test_a_token_made_for_another_tenants_store_is_refused(serve, engine):
    served = serve(policy_tenant="acme")
    assert served.call("status", tokens.add(engine.settings, "ours", frozenset({"read"}), "acme")).status_code == 200
    assert (
        served.call("status", tokens.add(engine.settings, "theirs", frozenset({"read"}), "globex")).status_code == 403
    )


@pytest.mark.parametrize("fault", [{"jwt_audience": ""}, {"jwt_jwks_url": "http://127.0.0.1/"}, {"jwt_ca_file": "no"}])
def test_unsafe_settings_stop_the_server_from_starting(serve, issuer, fault):
    with pytest.raises(UsageError, match="jwt"):
        serve(**issuer.settings | fault)
