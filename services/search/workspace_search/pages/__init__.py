"""Shows a page of a PDF, or a picture, as an image."""
