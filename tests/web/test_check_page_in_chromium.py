"""The built check page in real Chromium, served from a subfolder, with no other host within reach."""

from playwright.sync_api import expect

from loe.campaign import Upload
from scripts import check_page
from scripts.browser import chromium, hosting
from scripts.forms import workbook
from tests.support.edits import filled
from tests.support.office import needs
from tests.support.visits import cast, spend

pytestmark = [needs("chromium"), needs("npm")]

PATIENCE = 180_000
STATUSES = {"accepted": "done", "starts": "started", "needs a ruling": "ruling", "held": "scheduled"}
ORDERS = [
    cast(),
    cast("Isolde"),
    cast(Range="intersystem"),
    spend(30) | {"Repeat": "monthly"},
    spend(5) | {"Month": "Y1 M6"},
]
TRY_TO_LEAVE = """address => new Promise((resolve) => {
    addEventListener("securitypolicyviolation", (event) => resolve(event.violatedDirective));
    fetch(address).then(() => resolve("sent"), () => {});
})"""


def assert_shows(page, checked):
    """`checked` is the JSON of `loe check --through`."""
    shown = page.locator(".order").all()
    for element, order in zip(shown, checked["orders"], strict=True):
        status = element.locator(".status").inner_text()
        assert STATUSES.get(status, status) == order["status"]
        assert element.locator(".number").inner_text() == str(order["number"])
        costs = [f"{amount} {resource}" for resource, amount in order["cost"].items()]
        assert element.locator(".cost").all_inner_texts() == costs
        assert element.locator(".problem").count() == len(order["problems"])
    ether = page.locator("#plan tbody td:first-of-type").all_inner_texts()
    assert ether == [str(month["balances"]["Vael"]["Ether"]) for month in checked["forecast"]]


def test_it_gives_the_same_check_as_loe_check_and_its_file_is_accepted(site, loe, tmp_path):
    """One test does it all, since starting Python in the browser takes many seconds."""

    def workbook_now():
        return site.client.get(site.links["Vael"] + "/workbook").content

    def check(*files):
        return loe("check", *files, "--through", "Y1 M12", exits=1)

    def press(name, role="button"):
        page.get_by_role(role, name=name, exact=True).click()
        page.wait_for_selector("html:not([aria-busy])")

    typed = tmp_path / "Vael.xlsx"
    typed.write_bytes(filled(workbook_now(), Orders=ORDERS))
    post = tmp_path / "post.txt"
    post.write_text("[b]Vael, Y1 M1[/b]\n[code]\nspend 1 Ether\n[/code]")
    check_page.build(tmp_path / "host/games/check")
    requests = []
    complaints = []
    with hosting(tmp_path / "host") as host, hosting(tmp_path / "host") as other_site, chromium() as browser:
        context = browser.new_context(viewport={"width": 375, "height": 700})
        context.set_default_timeout(PATIENCE)
        context.on("request", lambda request: requests.append(request))
        context.on("console", lambda message: complaints.append(message.text))
        context.on("weberror", complaints.append)
        page = context.new_page()
        page.goto(f"{host}games/check/")
        expect(page.get_by_role("progressbar")).to_be_visible()
        page.get_by_label("Drop your workbook").wait_for()
        fetched = len(requests)

        page.get_by_label("Drop your workbook").set_input_files(typed)
        page.locator("#plan").wait_for()
        assert_shows(page, check(typed))
        assert page.locator(".odds").count() > 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 375

        page.get_by_label("Paste one order").fill(post.read_text())
        press("Calendar", "link")
        press("Orders", "link")
        page.get_by_label("another workbook").set_input_files({"name": "x.zip", "mimeType": "", "buffer": b"PK"})
        page.get_by_text("That did not work").wait_for()
        expect(page.get_by_label("Paste one order")).to_have_value(post.read_text())
        press("Check the post")
        expect(page.get_by_label("Paste one order")).to_have_value("")
        assert_shows(page, check(typed, post))

        press("Move order 4 up")
        press("Insert above order 1", "link")
        page.get_by_label("Action").select_option("spend")
        expect(page.get_by_label("Mage", exact=True)).to_be_hidden()
        page.get_by_label("Amount").fill("9 Ether")
        press("Save and check")
        press("Remove order 3")
        press("Take away", "link")
        with page.expect_download() as saving:
            press("Save the workbook")
        saved = tmp_path / "saved" / saving.value.suggested_filename
        saving.value.save_as(saved)
        page.go_back()
        page.get_by_label("another workbook").set_input_files(saved)
        page.get_by_text("Checked Vael.xlsx").wait_for()
        assert_shows(page, check(saved))

        site.game.turn([Upload(saved.name, saved.read_bytes())], allow_missing=True)
        assert site.ether("Vael") == 100 - 9 - 2 - 30 - 1
        (later := tmp_path / "later.xlsx").write_bytes(workbook_now())
        press("Dice", "link")
        page.get_by_label("with the results").set_input_files(later)
        page.get_by_label("before it").set_input_files(saved)
        press("Verify")
        assert "the earlier workbook committed to" in page.locator("#verified").inner_text()

        press("New power", "link")
        power = workbook("Orm", Budget=[{"Resource": "Ether", "Balance": 10, "Monthly income": 2}])
        page.get_by_label("Drop its file").set_input_files({"name": "Orm.xlsx", "mimeType": "", "buffer": power})
        assert "Ether 10 24 0 34 10" in " ".join(page.get_by_role("region", name="The first year").inner_text().split())

        assert complaints == []
        assert all(request.url.removeprefix("blob:").startswith(host) for request in requests)
        assert [request.url for request in requests[fetched:] if not request.url.endswith("icon.svg")] == []
        assert page.evaluate(TRY_TO_LEAVE, other_site) == "connect-src"
        assert page.workers[0].evaluate(TRY_TO_LEAVE, other_site) == "connect-src"
