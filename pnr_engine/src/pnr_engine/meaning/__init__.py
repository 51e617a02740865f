"""What sentences mean, as far as an embedding model can tell."""

from pnr_engine.meaning.encoder import Embeddings, Encoder, Meaning

__all__ = ["Embeddings", "Encoder", "Meaning"]
