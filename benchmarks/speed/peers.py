"""The peers and the floor. As a script: `peers.py embedder FILE` or `peers.py lightrag FILE FOLDER`."""

import asyncio
import json
import re
import subprocess
import sys
import zlib
from pathlib import Path

QUIET = {f"CODEGRAPH_NO_{name}": "1" for name in ("UPDATE_CHECK", "DAEMON", "DOWNLOAD")}
QUIET |= {"DO_NOT_TRACK": "1", "CODEGRAPH_TELEMETRY": "0"}


def codegraph(cache):
    if not (command := cache / "codegraph/node_modules/.bin/codegraph").exists():
        options = "--ignore-scripts", "--prefix", cache / "codegraph"
        subprocess.run(["npm", "install", *options, "@colbymchenry/codegraph@1.6.1"], check=True, capture_output=True)
    return command


def lightrag_python(cache):
    if not (python := cache / "lightrag/bin/python").exists():
        subprocess.run([sys.executable, "-m", "venv", cache / "lightrag"], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", "lightrag-hku==1.5.7"], check=True)
    return python


def bare_embedder(texts):
    """The model on every core, with nothing classified or stored."""
    from graftwork import Graftwork
    from graftwork.core.engine import engine_of

    engine_of(Graftwork("unused")).load_embedder().embed(texts)


async def lightrag(texts, folder):
    """LightRAG with instant stand-ins for its language model, embedder and tokenizer."""
    import numpy as np
    from lightrag import LightRAG
    from lightrag.utils import EmbeddingFunc, Tokenizer

    class Words:
        def encode(self, text):
            return re.findall(r"\S+\s*", text)

        def decode(self, tokens):
            return "".join(tokens)

    async def model(prompt, **_):
        names = [f"Topic {zlib.crc32(f'{n}{prompt}'.encode()) % 3000}" for n in range(3)]
        rows = [f"entity<|#|>{name}<|#|>concept<|#|>About {name}" for name in names]
        rows += [f"relation<|#|>{names[0]}<|#|>{name}<|#|>related<|#|>Related" for name in names[1:]]
        return "\n".join([*rows, "<|COMPLETE|>"])

    async def embed(batch):
        return np.random.default_rng(0).random((len(batch), 384), np.float32)

    embedding = EmbeddingFunc(embedding_dim=384, func=embed)
    rag = LightRAG(folder, llm_model_func=model, embedding_func=embedding, tokenizer=Tokenizer("words", Words()))
    await rag.initialize_storages()
    await rag.ainsert(texts)
    assert (await rag.get_processing_status())["processed"] == len(texts)
    await rag.finalize_storages()


if __name__ == "__main__":
    given = [json.loads(line)["text"] for line in Path(sys.argv[2]).read_text().splitlines()]
    bare_embedder(given) if sys.argv[1] == "embedder" else asyncio.run(lightrag(given, sys.argv[3]))
