from tests.agent.conftest import authority, issuer, model_server, tracker

__all__ = ["authority", "issuer", "model_server", "tracker"]
