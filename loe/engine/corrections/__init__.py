"""Taking back an order or an event, with all that it has cost or brought in since.

`orders` voids an order and `events` takes back an event. Both post their refunds with `books`.
The figures for past months come from `loe.campaign.services.restatement`.
"""
