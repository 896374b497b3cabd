"""What soulgraph derives from episodes, a package for each kind of conclusion."""
