"""Links from decisions, lessons and corrections to the files that they are about."""
