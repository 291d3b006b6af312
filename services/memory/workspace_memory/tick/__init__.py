"""Memory's share of the tick: promotion, and archiving idle topics."""
