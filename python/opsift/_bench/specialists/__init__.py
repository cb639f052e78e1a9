"""Libraries that do one of opsift's jobs especially well, each in its own best idiom.

None is a dependency, and each is loaded only when a case could use it. A specialist gets the same
input as opsift, and must leave it as it was.
"""
