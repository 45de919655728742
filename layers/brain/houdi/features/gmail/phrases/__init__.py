"""Plain Spanish requests about mail. Patterns match folded text: lower case, with no accents."""
