"""One daemon per home owns the database, the model, the index and the workers. Everything else is its client."""
