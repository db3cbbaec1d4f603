"""The check page: a player's pages with no server, run in the browser by Pyodide."""
