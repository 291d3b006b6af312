"""OAuth 2.1 for clients that take no static token. It is on when AIW_PUBLIC_URL is set.

The SDK's handlers are not used: they keep client secrets in the clear, send errors without `iss`, accept any redirect
and any resource, and refuse requests that ChatGPT and Claude really make.
"""
