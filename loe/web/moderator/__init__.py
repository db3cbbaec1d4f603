"""The moderator's pages, by subject: the month, events, imports, the books and the links."""
