"""The campaign's database: a hash-chained `journal`, the `archive` of documents that it seals, and their `audit`."""
