"""Users' own models, in plain Python. Their code runs in helper processes, which can be ended whatever it does.

A helper imports only `contract`, `code`, `helper` and `participants`. Those use nothing but the standard library, so
that it starts at once.
"""
