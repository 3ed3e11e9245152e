"""Every action a user can take, written once for the command line, the button and the set-up page."""
