"""Shows that one term refines another: by their structure, or else with z3."""
