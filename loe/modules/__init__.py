"""Resolution modules: other games' magic systems, which say what comes of a casting when a mage releases it.

`protocol.Module` is what each of them implements, and `attached` is how the rest of loe calls one.
"""
