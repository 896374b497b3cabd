"""Everything that soulgraph derives from episodes: signals, findings, principles, decisions, entities and facts."""
