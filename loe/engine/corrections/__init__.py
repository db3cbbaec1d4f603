"""Taking back an order or an event, with all that it has cost or brought in since.

`orders` voids an order and `events` takes back an event. `refunds` works out what either pays back or charges.
"""
