"""Support for the parser's tests. It is not part of the installed package."""
