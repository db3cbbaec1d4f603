"""The example campaign's source: powers.md and year.md. `python -m scripts.example` writes sheets/ from them."""
