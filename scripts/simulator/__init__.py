"""Plays seeded random campaigns through the public API, and checks the books and the rules after every step."""
