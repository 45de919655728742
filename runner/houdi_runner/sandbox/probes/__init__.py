"""Probes: programs that only read, but need a socket or a privilege that a look does not have.

This is the one place where a list is the boundary. Each probe parses the arguments that its stand-in was given, refuses
whatever it does not know to read, and builds a new command line from what it understood.
"""
