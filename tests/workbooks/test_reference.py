from scripts.sheet_reference import PAGE, reference


def test_the_reference_of_sheets_is_current():
    assert PAGE.read_text(encoding="utf-8") == reference(), "run python -m scripts.sheet_reference"
