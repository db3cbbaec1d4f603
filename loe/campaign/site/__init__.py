"""What the web pages may ask of a campaign."""
