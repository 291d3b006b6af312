"""The API reference: a page drawn from the OpenAPI document, with nothing from another site."""
