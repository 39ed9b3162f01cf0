from playwright.sync_api import expect


def test_the_published_recipe_stands_beside_the_default_and_shows_only_its_own_option(visitor):
    visitor.open('/discover?example=sachs&method=d3pm&options={"preset":"paper"}')
    expect(visitor.page.get_by_role("radio", name="As published")).to_be_checked()
    visitor.page.get_by_text("Advanced options").click()
    expect(visitor.page.get_by_label("Epochs", exact=True)).to_be_visible()
    expect(visitor.page.get_by_label("Penalty", exact=True)).to_have_count(0)
    visitor.pick("Default")
    expect(visitor.page.get_by_label("Penalty", exact=True)).to_be_visible()
    expect(visitor.page.get_by_label("Epochs", exact=True)).to_have_count(0)
