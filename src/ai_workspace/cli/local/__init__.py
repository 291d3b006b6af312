"""The whole stack as local processes, for machines without Docker and for the tests."""
