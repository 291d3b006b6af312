"""Reads what other tools wrote, on the machine that has it, and sends it to the server. Sources are only read."""
