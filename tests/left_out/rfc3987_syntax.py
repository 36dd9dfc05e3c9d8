"""Stands before the real package in every process that the tests start.

jsonschema imports that one if it can, and so does whatever reads a notebook. It takes seconds to load, and checks only
international web addresses, which no schema here has.
"""

raise ImportError("left out of the tests")
