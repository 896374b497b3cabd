"""What the daemon does, a module per feature. They only wire features to the decorators of `daemon.registry`."""
