"""The pages of the owner: Jinja templates over the same operations that tools and REST call."""
