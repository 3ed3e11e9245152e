"""Home Assistant, through an MQTT broker."""
