"""People, their hands and the event log, encrypted in one SQLite file; keys; backups."""
