"""Which topic is which repository's."""
