import pytest

from studies.audit.reasons import clean_reason
from studies.readers import erasure, roster
from studies.readers.enrolment import invite_readers
from studies.readers.invitees import Invitee
from studies.refusals import Refused
from studies.results import outcomes
from tests.making import launch_plain

pytestmark = pytest.mark.django_db
PEOPLE = [
    Invitee("Dr Zoë Zqname-Müller", "zm@example.org"),
    Invitee("Will Long"),
    Invitee("Xq Yq"),
    Invitee("Reader 4"),
    Invitee(email="a.zqaddress@example.org"),
    Invitee(participant="5f3a9c"),
    Invitee(participant="12"),
]
ACTIONS_WITH_A_REASON = {
    "exclusion": lambda reader, reason: roster.exclude_reader(reader, reason),
    "erasure": lambda reader, reason: erasure.erase_reader(reader, None, reason),
    "interim report": lambda reader, reason: outcomes.ask_for_report(reader.study, None, reason=reason),
    "interim table": lambda reader, reason: outcomes.open_table(reader.study, "readers.csv", None, reason=reason),
}


@pytest.fixture
def study():
    study = launch_plain()
    invite_readers(study, PEOPLE)
    return study


def test_a_name_address_id_or_link_is_refused_however_it_is_written(study):
    found_in = {
        "zqname rushed": "zqname",
        "MULLER's screen broke": "MULLER",
        "as zoe\u0308 asked": "zoe",
        "yq rushed": "yq",
        "Long rushed": "Long",
        "dr long rushed": "long",
        "will long rushed": "long",
        "zqaddress rushed": "zqaddress",
        "for someone.else@example.org": "someone.else@example.org",
        "(5F3A9C) rushed": "5f3a9c",
        study.readers.first().link: "/read/",
    }
    for reason, word in found_in.items():
        with pytest.raises(Refused, match=f"without a name or address: “{word}"):
            clean_reason(study, reason)


def test_everyday_words_and_pseudonyms_are_no_names(study):
    for reason in ("It took too long", "Reader R004 will not go on", "The Dr left", "Case 12 @ 3 T", "Zqnameless"):
        assert clean_reason(study, f" {reason}\n") == reason


@pytest.mark.parametrize("action", ACTIONS_WITH_A_REASON)
def test_no_kept_reason_names_any_reader_of_the_study(study, action):
    other = study.readers.get(invitation__name="Will Long")
    entries = study.audit.count()
    for reason in ("Sat beside zqname", "Asked by board@example.org"):
        with pytest.raises(Refused, match="without a name or address"):
            ACTIONS_WITH_A_REASON[action](other, reason)
    assert study.audit.count() == entries
    ACTIONS_WITH_A_REASON[action](other, "Sat beside R002")
    assert study.audit.filter(details__reason="Sat beside R002").exists()


@pytest.mark.parametrize(
    "name", ["damico", "D’Amico", "BeaVerdi", "VerdiBea", "niccolodamico", "Mueller", "Soren", "Verdis", "DrVerdi"]
)
def test_a_name_is_refused_when_it_is_run_together_or_spelt_without_its_marks(study, name):
    invite_readers(study, [Invitee("Bea Verdi"), Invitee("Niccolò D'Amico"), Invitee("Søren Zq")])
    with pytest.raises(Refused, match="could tell who"):
        clean_reason(study, f"{name} was slow")
