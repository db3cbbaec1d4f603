"""The campaign's database: a hash-chained journal, and the documents that its entries vouch for."""
