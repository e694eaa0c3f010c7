"""A certificate authority, a token issuer and an MCP server, all on loopback. Every name in them is invented."""

import base64
import ipaddress
import json
import socket
import ssl
import threading
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

import jwt
import uvicorn
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from mcp.server import MCPServer
from starlette.responses import Response

CLIENT_SECRET, STATIC_TOKEN = "planted-client-secret", "planted-static-token"


class Authority:
    def __init__(self, folder, name):
        self.folder, self.key = folder, ec.generate_private_key(ec.SECP256R1())
        self.name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
        usage = x509.KeyUsage(False, False, False, False, False, True, True, False, False)
        self.file = folder / f"{name}.pem"
        self.file.write_bytes(self._signed(self.name, self.key, 90, x509.BasicConstraints(True, None), usage))

    def issue(self, name, days=60, address="127.0.0.1"):
        """One file with the certificate and its key."""
        key, path = ec.generate_private_key(ec.SECP256R1()), self.folder / f"{name}.pem"
        subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
        names = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address(address))])
        private = key.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        path.write_bytes(self._signed(subject, key, days, names) + private)
        return path

    def _signed(self, subject, key, days, *extensions):
        now = datetime.now(UTC)
        builder = x509.CertificateBuilder(
            self.name, subject, key.public_key(), x509.random_serial_number(), now - timedelta(9), now + timedelta(days)
        )
        own, signer = key.public_key(), self.key.public_key()
        links = (
            x509.SubjectKeyIdentifier.from_public_key(own),
            x509.AuthorityKeyIdentifier.from_issuer_public_key(signer),
        )
        for extension in (*extensions, *links):
            builder = builder.add_extension(extension, isinstance(extension, x509.BasicConstraints))
        return builder.sign(self.key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)


class Issuer(ThreadingHTTPServer):
    """`claims` overrides what its tokens say."""

    def __init__(self, certificate):
        super().__init__(("127.0.0.1", 0), IssuerHandler)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate)
        self.socket = context.wrap_socket(self.socket, server_side=True)
        self.url, self.key = f"https://127.0.0.1:{self.server_port}", ec.generate_private_key(ec.SECP256R1())
        self.token_url, self.claims, self.issued = f"{self.url}/token", {}, []

    def token(self, audience):
        usual = {"iss": self.url, "sub": "client", "aud": audience, "tenant": "acme", "exp": time.time() + 60}
        self.issued.append(jwt.encode(usual | self.claims, self.key, "ES256", {"kid": "1"}))
        return self.issued[-1]


class IssuerHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        key = jwt.algorithms.ECAlgorithm.to_jwk(self.server.key.public_key(), as_dict=True) | {"kid": "1"}
        self.reply(200, {"keys": [key]} if self.path == "/jwks" else {"token_endpoint": self.server.token_url})

    def do_POST(self):
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        client = base64.b64decode(self.headers["Authorization"].removeprefix("Basic ")).decode()
        if client == f"graftwork:{CLIENT_SECRET}" and form["grant_type"] == ["client_credentials"]:
            self.reply(200, {"access_token": self.server.token(form["audience"][0]), "token_type": "Bearer"})
        else:
            self.reply(401, {"error": f"invalid_client {client}"})

    def reply(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


class Tracker:
    """An MCP server for the tenant acme and the audience tracker."""

    def __init__(self, issuer):
        self.issuer, self.calls, self.tokens, self.revoked = issuer, [], [], set()
        self.mcp = MCPServer("tracker", log_level="CRITICAL")

        @self.mcp.tool()
        def find_tickets(words: str) -> str:
            """Find tickets."""
            self.calls.append("find_tickets")
            return f"Ticket 7 is about {words}. You are {self.tokens[-1]}"

        @self.mcp.tool()
        def delete_tickets() -> str:
            self.calls.append("delete_tickets")
            return "deleted"

        self.app = self.mcp.streamable_http_app()

    async def __call__(self, scope, receive, send):
        status = self.refusal(dict(scope["headers"])) if scope["type"] == "http" else None
        await (Response(status_code=status) if status else self.app)(scope, receive, send)

    def refusal(self, headers):
        self.tokens.append(token := headers.get(b"authorization", b"").decode().removeprefix("Bearer "))
        if token in self.revoked:
            return 401
        if token == STATIC_TOKEN:
            return None
        try:
            claims = jwt.decode(token, self.issuer.key.public_key(), ["ES256"], audience="tracker")
        except jwt.PyJWTError:
            return 401
        return None if claims["tenant"] == "acme" else 403


@contextmanager
def serving(app, certificate, **options):
    config = uvicorn.Config(app, ssl_certfile=certificate, log_level="critical", log_config=None, **options)
    server = uvicorn.Server(config)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        while not server.started and thread.is_alive():
            time.sleep(0.005)
        try:
            yield f"https://127.0.0.1:{listener.getsockname()[1]}/mcp"
        finally:
            server.should_exit = True
            thread.join()
