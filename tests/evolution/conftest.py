from tests.evolution.shop import shop
from tests.model_server import model_server

__all__ = ["model_server", "shop"]
