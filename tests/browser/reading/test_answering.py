import re

from playwright.sync_api import expect


def last(room):
    return room.reader.answers.latest("index").values


def test_a_whole_study_takes_the_keyboard_alone(enter):
    role = {"name": "role", "text": "Your role?", "options": ["resident", "specialist"]}
    useful = {"name": "useful", "text": "Useful?", "type": "scale"}
    room = enter(
        "consent",
        profile=[role],
        cases=2,
        task={"views": ["image"], "questions": {"final": [useful]}},
        columns={"image": ["a.png", "b.png"]},
    )
    for keys in ("1", "2", "1t", "2q4", "2w", "2e1"):
        expect(room.page.locator(".question :checked")).to_have_count(0)
        room.press(keys)
        room.confirm()

    expect(room.heading).to_have_text("Thank you")
    assert [answer.values for answer in room.reader.answers.order_by("index")] == [
        {"consent": "yes"},
        {"role": "specialist"},
        {"answer": "yes", "confidence": "5"},
        {"answer": "no", "confidence": "1", "useful": "4"},
        {"answer": "no", "confidence": "2"},
        {"answer": "no", "confidence": "3", "useful": "1"},
    ]


def test_picking_stores_nothing_and_a_second_digit_corrects_the_decision(enter):
    room = enter()
    expect(room.question("answer").locator("kbd")).to_have_text(["1", "2"])
    expect(room.question("confidence").locator("kbd")).to_have_text(list("QWERT"))
    room.press(["1", "2", "Enter"])
    expect(room.question("confidence")).to_contain_text("Please answer this question.")
    assert room.reader.answers.count() == 1

    # The arrows scroll through a series, and must leave a picked answer alone.
    room.pick(confidence=2)
    expect(room.question("confidence")).to_be_focused()
    room.press(["ArrowDown", "ArrowRight"])
    room.confirm()

    assert last(room) == {"answer": "no", "confidence": "2"}
    expect(room.page.locator(".own")).to_contain_text("No")
    expect(room.page.locator(".question :checked")).to_have_count(0)


def test_a_hidden_question_sends_no_answer(enter):
    room = enter(task={"answer": {"uncertain": True}, "show_earlier": False})
    expect(room.question("confidence")).to_be_hidden()
    room.press("1e0")
    expect(room.question("confidence")).to_be_hidden()
    room.confirm()
    assert last(room) == {"answer": "uncertain"}
    expect(room.page.locator(".own")).to_have_count(0)


def test_every_type_of_question_stores_what_was_given(enter):
    questions = [
        {"name": "tools", "type": "multiple", "options": ["ct", "mri", "us"], "dont_know": "None"},
        {"name": "years", "type": "number", "min": 0, "max": 60, "dont_know": "Unsure"},
        {"name": "trust", "type": "rating"},
        {"name": "note", "type": "text"},
        {"name": "site", "options": [f"site {name}" for name in "abcdefghijklmnopq"]},
        {"name": "mood", "type": "scale", "required": False},
    ]
    room = enter("profile", profile=[{"text": "Say", **question} for question in questions])
    room.press("2031")
    room.question("years").locator("[data-number]").fill("61")
    room.press(["Enter"])
    expect(room.question("years")).to_contain_text("Enter a number from 0 to 60.")
    expect(room.question("trust")).to_contain_text("Please answer")
    room.pick(years="uncertain")
    expect(room.question("years").locator("[data-number]")).to_be_empty()
    room.question("years").locator("[data-number]").fill("2,5")
    room.question("trust").get_by_role("slider").click()
    room.question("note").get_by_role("textbox").press_sequentially("1 q? <b>\nè")
    room.question("site").get_by_role("searchbox").fill("e q")
    expect(room.question("site").locator(".option:visible")).to_have_count(1)
    room.pick(site="site q", mood=3)
    room.page.get_by_role("button", name="Clear").click()
    room.confirm()
    assert last(room) == {"tools": ["ct", "us"], "years": 2.5, "trust": 50, "note": "1 q? <b>\nè", "site": "site q"}


def test_tab_goes_on_to_the_next_question(enter):
    further = [
        {"name": name, "text": name, "type": "multiple", "options": ["a", "b", "c"]} for name in ("seen", "next")
    ]
    room = enter(task={"confidence": None, "questions": {"initial": further}})
    room.press(["2", "Tab", "1", "2", "Tab", "3"])
    room.confirm()
    assert last(room) == {"answer": "no", "seen": ["a", "b"], "next": ["c"]}


def test_a_digit_acts_where_the_focus_is(enter):
    room = enter()
    room.press(["1", "Tab", "2"])
    expect(room.question("confidence")).to_contain_class("current")
    room.confirm()
    assert last(room) == {"answer": "yes", "confidence": "2"}

    room.pick(answer="yes", confidence=1)
    room.press("2")
    room.confirm()
    assert last(room) == {"answer": "yes", "confidence": "2"}

    room.press("1t2")
    room.confirm()
    assert last(room) == {"answer": "no", "confidence": "5"}


def test_a_score_is_picked_by_its_own_digit(enter):
    room = enter(
        task={"answer": {"type": "ordinal", "options": [0, 1, 2, 3]}, "confidence": None},
        columns={"truth": "1", "advice": "2"},
    )
    room.press("2")
    room.confirm()
    assert last(room) == {"answer": "2"}


def test_shortcuts_can_be_switched_off(enter):
    room = enter()
    room.press("?")
    room.page.get_by_label("Use single-key shortcuts").uncheck()
    room.press(["Escape", "1", "q"])
    expect(room.page.locator(".question :checked")).to_have_count(0)
    room.press(["Tab", "Tab", "Space"])
    expect(room.page.locator(".question :checked")).to_have_count(1)


def test_a_tablet_answers_by_touch_in_italian(enter, new_context):
    tablet = new_context(viewport={"width": 820, "height": 1180}, has_touch=True, is_mobile=True)
    room = enter(page=tablet.new_page(), language="it", task={"views": ["image"]}, columns={"image": "a.png"})
    expect(room.page.locator("html")).to_have_attribute("lang", "it")
    expect(room.page.get_by_role("button", name="Pausa")).to_be_visible()
    expect(room.page.get_by_role("button", name="Inverti")).to_be_visible()
    room.page.get_by_text("Sì", exact=True).tap()
    room.question("confidence").get_by_role("radio").nth(3).tap()
    room.page.get_by_role("button", name="Conferma").tap()
    expect(room.heading).to_have_text("La sua decisione finale")
    keys = room.page.locator("kbd")
    room.page.locator("#keys").dispatch_event("click")
    assert {"Invio", "B, Maiusc+B", "PagSu PagGiù Inizio Fine"} <= set(keys.all_text_contents())
    assert not re.search("Enter|Shift|PgUp|Home", " ".join(keys.all_text_contents()))
    assert last(room) == {"answer": "yes", "confidence": "4"}


def test_a_studys_words_stay_text(enter):
    words = "<img src=x onerror=alert(1)> {number} & </script>"
    room = enter(
        "final",
        title=words,
        task={"question": words, "explanations": [{"kind": "text", "column": "why"}]},
        columns={"age": words, "why": words},
    )
    for place in (".name", ".facts", ".explanation", "[data-name=answer]"):
        expect(room.page.locator(place)).to_contain_text(words)
    expect(room.page.locator("img")).to_have_count(0)


def test_cells_and_the_advices_sentence_show_as_typed(enter):
    words = ">90% of cases; WBC 9.1*10^9/L, platelets 250*10^9/L\n1. second  line"
    task = {"advice": {"text": "says"}, "explanations": [{"kind": "text", "column": "why"}]}
    room = enter("final", task=task, columns={"age": words, "why": words, "says": words})
    for place in (".facts dd", ".explanation .prose", ".advice strong"):
        assert room.page.locator(place).inner_text() == words
