"""Search, reranking by coherence, and the TREC files and metrics around them."""
