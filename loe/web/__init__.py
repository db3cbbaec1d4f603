"""The campaign's web pages, which parse a request, call `Campaign` and present the answer.

Start at `app.py`. `player.py` and `moderator/` hold the routes, and `visits.py` what they share. The served pages need
the `web` extra; `check_page/` needs no server.
"""
