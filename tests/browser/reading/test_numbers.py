"""What the reader meant is what is stored."""

from playwright.sync_api import expect

READINGS = """async ([cases, unit]) => {
  const {possibleNumbers} = await import("/static/reading/numbers.js");
  return Object.fromEntries(cases.map(text => [text, possibleNumbers(text, unit)]));
}"""
IN_ANY_LANGUAGE = {
    "1,5": [1.5], "1.5": [1.5], "0.125": [0.125], "0,125": [0.125], "1,200.50": [1200.5], "1.250,50": [1250.5],
    " 12 000 ": [12000], "1'250.5": [1250.5], "1.250.000": [1250000], "1250.000": [1250], "−3": [-3], ".5": [0.5],
    "5.": [5], "1250 USD": [1250], "usd 12": [12], "-$5": [-5], "$-5": [-5], "1,2,3": [], "12 5": [], "1e3": [],
    "-": [], ".": [], "--5": [], "€5": [], "5 EUR": [], "5k": [], "12 mm": [], "1,25.5": [], "5-6": [],
}  # fmt: skip


def numeric(enter, answer=(), advice="2", **study):
    task = {"answer": {"type": "number", **dict(answer)}}
    return enter(task=task, columns={"truth": "1", "advice": advice}, **study)


def stored(room):
    return room.reader.answers.latest("index").values


def reads(room, expected):
    assert room.page.evaluate(READINGS, [list(expected), "USD"]) == expected


def test_an_english_study_asks_where_a_number_has_two_readings(enter, audit):
    room = numeric(enter, {"min": 0, "unit": "USD"})
    reads(room, IN_ANY_LANGUAGE | {"1,250": [1250], "$1,250": [1250], "1.250": [1.25, 1250]})
    room.press([*"1.250e", "Enter"])
    expect(room.question("answer")).to_contain_text("Please choose which number you mean.")
    expect(room.page.locator(".readings .words")).to_have_text(["1.25 USD, between 1 and 2", "1250 USD"])
    audit(room.page)
    room.press("2")
    room.confirm()
    assert stored(room) == {"answer": 1250, "confidence": "3"}

    # A choice holds only for the text that it was made for.
    room.press("1.250e")
    room.page.get_by_text("between 1 and 2").click()
    room.page.get_by_role("textbox").fill("2.250")
    expect(room.page.locator(".readings :checked")).to_have_count(0)
    room.page.get_by_text("between 2 and 3").click()
    room.confirm()
    assert stored(room)["answer"] == 2.25


def test_a_comma_is_in_doubt_for_a_reader_who_writes_decimals_with_it(enter, new_context):
    room = numeric(enter, page=new_context(locale="de-DE").new_page())
    reads(room, {"1,250": [1250, 1.25]})


def test_an_italian_study_reads_a_number_as_it_shows_it(enter):
    room = numeric(enter, {"unit": "cm", "max": 2000}, advice="1.375", language="it")
    reads(room, IN_ANY_LANGUAGE | {"1,250": [1.25], "$1,250": [1.25, 1250], "1.250": [1250, 1.25]})
    room.press("2.5e")
    expect(room.question("answer")).to_contain_text("2,5")
    room.confirm()
    expect(room.page.locator(".cards strong")).to_have_text(["2,5 cm", "1,375 cm"])
    room.page.keyboard.type("1,375 cm")
    room.pick(confidence=1)
    room.confirm()
    assert stored(room)["answer"] == 1.375


def test_a_number_may_begin_with_a_sign_and_end_in_its_unit(enter):
    room = numeric(enter, {"unit": "EUR", "max": 100})
    for typed, number in (("-3", -3), (".5", 0.5), ("12 eur", 12), ("12EUR", 12), ("1.250", 1.25)):
        room.page.keyboard.type(typed)
        expect(room.page.locator(".question :checked")).to_have_count(0)
        room.pick(confidence=1)
        room.confirm()
        assert stored(room)["answer"] == number


def test_a_number_in_another_unit_is_refused_for_its_unit_and_not_for_its_size(enter):
    room = numeric(enter, {"unit": "cm", "min": 0, "max": 50})
    room.page.keyboard.type("12 mm")
    room.press(["Enter"])
    expect(room.question("answer")).to_contain_text("Enter the number in cm.")
