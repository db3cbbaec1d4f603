"""Writes the workbooks in sheets/ afresh. The wiki page and the posts in sheets/posts/ are edited by hand."""

from loe.shipped import shipped
from scripts.example.sheets import example_sheets

if __name__ == "__main__":
    files, folder = example_sheets(), shipped("sheets")
    for stale in folder.rglob("*.xlsx"):
        stale.unlink()
    for name, data in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    print(f"Wrote {len(files)} workbooks in {folder}")
