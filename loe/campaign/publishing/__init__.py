"""Writing workbooks and news into the campaign's folder, after a commit."""
