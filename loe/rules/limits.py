"""The most that loe accepts. Each is far above real use, and input past one is refused at once."""

FILE_BYTES = 10_000_000
UNPACKED_BYTES = 50_000_000
ROWS = 5_000
"""Filled rows on one sheet that loe reads."""
REPORT_ROWS = 500_000
"""Filled rows on a sheet that loe wrote, such as Dice."""
STATEMENT_ROWS = 12_000
"""Movements on a workbook's Statement. More would make a file too large to be sent back."""
COLUMNS = 200
OWN_SHEETS = 30
OWN_CELLS = 50_000
OWN_TEXT = 2_000_000
"""Sheets, filled or merged cells, and characters of one power's own that come back in its next workbook."""
OWN_LOOKS = 1_000
OWN_NAMES = 500
BUDGET_LINES = 500
"""Figures of one resource in one month of a player's own budget."""
MARKUP = 300_000
"""Lines, marks and the runs of words between them, in one post or page."""
TEXT_LENGTH = 2_000
NAME_LENGTH = 100
NUMBER = 10**9
"""Any figure typed in a cell or on the command line."""
AMOUNT = 10**14
"""Any one sum that moves: the ledger stores ten-thousandths in 64 bits."""
QUANTITY = 1_000
"""Castings or batches in one order."""
CIRCLE = 1_000
CASTERS = 50
"""Mages and circles on whom one quote tries its casting."""
MAGES = 5_000
"""In one power, counting each member of a circle."""
CASTINGS = 10_000
"""Held, or released in one month, by one power."""
CASTINGS_AFTER_A_GIFT = CASTINGS // 2
"""So that gifts never use up the room that the receiver's own orders need."""
COUNTER_PAIRS = 200
"""Of one power's counter rows with others' casting rows, in a month. Past it, each counter row is one question."""
BATCH_PARTS = 30
BATCH_PLACES = 6
"""A part of a batch is a fraction with a denominator up to the first, or a decimal of up to the second."""
BATCHES = 10_000
"""Of one unit."""
BATTLES = 50
"""Declared for one month."""
PHASES = 30
"""Of one battle."""
RESOURCES = 50
ITEMS = 500
"""In the catalogue."""
ASSETS = 5_000
"""Held or being built by one power, counting each one."""
YEAR = 9_999
FORECAST_MONTHS = 120
"""Counting the open one."""
