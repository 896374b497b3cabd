"""Setting soulgraph up on this device, checking that it works, and removing it."""
