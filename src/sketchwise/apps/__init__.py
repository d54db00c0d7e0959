"""The command line and the HTTP server. They hold no logic of their own."""
