"""Every feature, timed through Python, the command and HTTP."""
