"""The seven rules. Each looks at one link and says what may be wrong with it."""
