"""A photograph on a phone."""

from playwright.sync_api import expect

PHONE = {"viewport": {"width": 390, "height": 664}, "has_touch": True, "is_mobile": True}
PICTURE = "document.querySelector('canvas').toDataURL()"


def swipe_up(page):
    box = page.locator("canvas").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] - 20
    session = page.context.new_cdp_session(page)
    for step in range(8):
        kind = "touchMove" if step else "touchStart"
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y - 15 * step}]})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    page.evaluate("() => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")


def test_the_answer_box_is_in_sight_and_a_swipe_scrolls_until_the_picture_is_zoomed(enter, new_context, audit):
    page = new_context(**PHONE).new_page()
    facts = dict.fromkeys(("bedrooms", "bathrooms", "size", "floor", "year", "distance"), "12")
    task = {"views": ["image"], "facts": list(facts), "answer": {"type": "number", "unit": "USD"}}
    room = enter(page=page, task=task, columns={"image": "a.png", "truth": "1", "advice": "2", **facts})
    expect(page.get_by_role("textbox")).to_be_in_viewport(ratio=1)
    assert page.locator(".viewer-toolbar").bounding_box()["height"] < 60
    expect(page.get_by_role("button", name="Window and level")).to_be_hidden()
    audit(page)

    page.get_by_role("button", name="Zoom in").click()
    expect(page.locator(".viewer-surface")).to_have_attribute("data-zoomed", "")
    zoomed = page.evaluate(PICTURE)
    swipe_up(page)
    assert page.evaluate(PICTURE) != zoomed
    assert page.locator(".workstation").evaluate("node => node.scrollTop") == 0

    page.get_by_role("button", name="Fit").click()
    expect(page.locator(".viewer-surface")).not_to_have_attribute("data-zoomed", "")
    fitted = page.evaluate(PICTURE)
    swipe_up(page)
    expect(page.locator(".workstation")).not_to_have_js_property("scrollTop", 0)
    assert page.evaluate(PICTURE) == fitted

    page.get_by_role("button", name="More tools").click()
    expect(page.get_by_role("button", name="Window and level")).to_be_visible()

    room.fill_in()
    room.button.click()
    room.reaches(2)
    expect(page.locator(".workstation")).to_have_js_property("scrollTop", 0)
