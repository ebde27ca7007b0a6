"""What an audit rule is, and how its reports become findings."""
