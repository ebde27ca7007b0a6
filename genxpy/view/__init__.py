"""Pictures of IR, and reports of findings as text, JSON and SARIF."""
