"""The example campaign's source: the tables in this folder. `python -m scripts.example` writes sheets/ from them."""
