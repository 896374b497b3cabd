"""What `doctor` checks for each feature, a module each. It defines `check(home, call) -> Iterable[Finding]`."""
