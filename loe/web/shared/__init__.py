"""What the served pages and the check page both use. It runs in a browser too, so it needs no server or campaign."""
