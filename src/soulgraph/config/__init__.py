"""Settings, file locations and errors: what every other package stands on."""
