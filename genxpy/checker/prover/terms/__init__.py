"""The terms that stand for lanes, and the rules that simplify them."""
