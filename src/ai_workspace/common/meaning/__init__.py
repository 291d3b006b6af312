"""Search by meaning, as memory and search share it: the embedder's client, stored vectors, and how they are filled."""
