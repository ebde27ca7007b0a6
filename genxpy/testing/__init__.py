"""Help with testing passes and rules: the pytest plugin and its fixtures."""
