"""Documents as the dashboard shows them: shelves of cards, a text in blocks, pictures and the original."""
