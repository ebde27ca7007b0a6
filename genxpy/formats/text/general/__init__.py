"""The general reader: it parses tokens in any layout, and gives each error its exact place."""
