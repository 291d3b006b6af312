"""The `ai-workspace` command. It starts fast and needs only the base install; `serve` and `demo` need `server`."""
