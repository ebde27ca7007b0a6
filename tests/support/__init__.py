"""What tests share: the places of data, and the outside judges."""
