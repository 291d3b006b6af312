"""The folders that the owner has allowed, and the only code that touches them."""
