"""Memory comes in from other tools and from exports, and goes out as records or as an AIMemory folder."""
