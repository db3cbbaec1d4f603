"""Orders: their columns, their actions, and how one is carried out.

`order` declares the columns, and `actions/` has one file to an action. `queue` reads a month's rows and runs each.
An action's handler looks things up on its `context`, and goes through that one gate, `accept`.
The other files hold what several actions share.
"""
