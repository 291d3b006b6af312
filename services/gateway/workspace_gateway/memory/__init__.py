"""Memory and handoffs: adds who is calling, and what search says of the evidence."""
