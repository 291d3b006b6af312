"""Completes a search with what lies inside and beside its hits: headers, further matches and later versions."""
