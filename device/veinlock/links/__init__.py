"""Optional links to other systems. Each has a thread of its own, observes events and sends commands."""
