from frontend.reading.screen_types import DECLARATIONS_FILE, screen_declarations


def test_the_browsers_types_are_those_of_the_servers_screen():
    assert DECLARATIONS_FILE.read_text() == screen_declarations(), "Run python -m frontend.reading.screen_types"
