"""What sentences mean, as far as an embedding model can tell."""

from pnr_engine.meaning.encoder import Embeddings, Encoder, Meaning
from pnr_engine.meaning.errors import ModelError

__all__ = ["Embeddings", "Encoder", "Meaning", "ModelError"]
