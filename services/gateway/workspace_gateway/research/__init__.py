"""`search` and `fetch`: memory and documents in the shapes that ChatGPT's deep research cites from."""
