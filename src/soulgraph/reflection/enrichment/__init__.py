"""What a model back end adds to local reflection: Graphiti's facts, and second opinions on what the rules found."""
