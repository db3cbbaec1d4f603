"""The campaign's web pages: parse, call, present. They have no rules of their own."""
