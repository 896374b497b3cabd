"""What clients and the daemon agree on: how an op is called, and the shape of each result. It is light to import."""
