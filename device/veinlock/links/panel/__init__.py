"""An access panel, to which this door is an OSDP reader."""
